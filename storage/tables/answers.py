"""Which passage each vector of the passage collection stands for."""

from sqlmodel import Field, SQLModel


class PassageVector(SQLModel, table=True):
    """Derived. A row outlives its article until the vector has been deleted too, so it has no foreign key."""

    # Its id in Chroma. Ids are used again, because Chroma frees no room when a vector is deleted.
    slot: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    collection: str
    article_id: int = Field(index=True)
    content_hash: str  # Of the text that it was made from.
    part: int  # 0 for the article's opening.
