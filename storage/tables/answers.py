"""Which passage each vector of the passage collection stands for."""

from sqlmodel import Field, SQLModel


class PassageVector(SQLModel, table=True):
    """Derived, and shared by every article with that text."""

    # Its id in Chroma. Ids are used again, because Chroma frees no room when a vector is deleted.
    slot: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    collection: str
    content_hash: str = Field(index=True)
    first_sentence: int
    last_sentence: int
