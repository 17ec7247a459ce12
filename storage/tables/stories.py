"""Stories, what clustering knows of each text, and each chat's corrections."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from storage.tables.row import NEVER_REUSE_IDS, Row, utc_now


class Story(Row, table=True):
    """Only an id. Its title and leading article depend on who is reading."""

    __table_args__ = NEVER_REUSE_IDS

    merged_into: int | None = Field(default=None, index=True)  # Set when later reports show it to be another.
    created_at: datetime = Field(default_factory=utc_now)


class StoredProfile(SQLModel, table=True):
    """What is compared in place of a text. Derived, and shared by every article with that text."""

    key: str = Field(primary_key=True)  # The content hash, marked if only the headline could be trusted.
    recipe: str  # Names the model and the method; a profile of another is made again.
    collection: str = ""  # Set only in older homes, which kept its vector in Chroma too.
    meaning: bytes | None = None  # The whole model's vector, once it has been needed.
    packed: bytes


class Correction(Row, table=True):
    """A chat's word that two groups of articles are one story, or two."""

    __table_args__ = NEVER_REUSE_IDS

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE", index=True)
    kind: str  # "split" or "merge".
    moved: list[int] = Field(sa_type=JSON)
    stayed: list[int] = Field(sa_type=JSON)
    story_id: int  # Where the moved articles went.
    created_at: datetime = Field(default_factory=utc_now)


class Placement(SQLModel, table=True):
    """Where a chat's corrections put an article. Derived from them."""

    chat_id: int = Field(primary_key=True, foreign_key="chat.id", ondelete="CASCADE")
    article_id: int = Field(primary_key=True, foreign_key="article.id", ondelete="CASCADE", index=True)
    story_id: int = Field(index=True)
