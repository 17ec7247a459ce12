"""What each chat has received and asked for, and what each person has read, saved and voted on."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, String
from sqlmodel import Field, SQLModel

from storage.tables.row import NEVER_REUSE_IDS, Row, utc_now


class Received(SQLModel, table=True):
    """A digest of something a chat was sent. It is kept for ever, so that nothing is sent twice."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    chat_id: int = Field(primary_key=True, foreign_key="chat.id", ondelete="CASCADE")
    digest: str = Field(primary_key=True)


class LedgerRow(Row, table=True):
    """How one article reached a chat. It names the article loosely, since it may outlive it."""

    __table_args__ = (Index(None, "chat_id", "sent_at"), Index(None, "chat_id", "identity"))

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE")
    article_id: int
    identity: str
    version: int
    quoted: bool  # Whether its headline or sentences were shown, and not just its link.
    story_id: int
    role: str
    occasion: str
    told: str  # The headline and the summary, on the row of the leading article.
    message_url: str
    sent_at: datetime


class RuleKind(StrEnum):
    MUTE = "mute"
    FOLLOW = "follow"
    FILTER = "filter"


class Rule(Row, table=True):
    """A muted or followed subject or story, or a filter."""

    __table_args__ = NEVER_REUSE_IDS

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE", index=True)
    kind: RuleKind = Field(sa_type=String)
    tag: str = ""  # Empty means every feed.
    created_at: datetime = Field(default_factory=utc_now)

    words: str = ""
    alerts: bool = False

    article_kind: str = ""  # Empty means every type.
    above: float | None = None  # A quality that must be exceeded.
    at_most: int | None = None  # In one briefing.
    high_weight: bool = False

    # For a rule on one story: its leading article, named loosely. `words` is then the headline.
    article_id: int | None = None


class SavedStory(Row, table=True):
    """Saved by its leading article, which says where the story is now."""

    __table_args__ = (Index(None, "chat_id", "person"), NEVER_REUSE_IDS)

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE")
    person: str
    article_id: int | None = Field(foreign_key="article.id", ondelete="SET NULL", index=True)
    title: str
    url: str
    saved_at: datetime


class SavedReport(SQLModel, table=True):
    """A save's own copy of one report. It names the feed loosely, since it may outlive it."""

    save_id: int = Field(primary_key=True, foreign_key="savedstory.id", ondelete="CASCADE")
    identity: str = Field(primary_key=True)
    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE", index=True)
    person: str
    feed_id: int
    outlet: str
    title: str
    url: str
    published: datetime
    text: str


class VoteKind(StrEnum):
    LIKE = "like"
    DISLIKE = "dislike"
    SAVE = "save"
    QUESTION = "question"


class Vote(Row, table=True):
    """A person's sign of interest in a story. It keeps a report's opening, so it outlives the report."""

    __table_args__ = (Index(None, "chat_id", "person"), NEVER_REUSE_IDS)

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE")
    person: str
    kind: VoteKind = Field(sa_type=String)
    article_id: int | None = Field(foreign_key="article.id", ondelete="SET NULL", index=True)
    save_id: int | None = Field(default=None, foreign_key="savedstory.id", ondelete="CASCADE", index=True)
    title: str
    url: str
    voted_at: datetime
    text: str


class ReadMark(SQLModel, table=True):
    """A person has read this article. A story is read when its newest report is."""

    chat_id: int = Field(primary_key=True, foreign_key="chat.id", ondelete="CASCADE")
    person: str = Field(primary_key=True)
    article_id: int = Field(primary_key=True, foreign_key="article.id", ondelete="CASCADE", index=True)
