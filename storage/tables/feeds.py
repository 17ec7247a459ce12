"""Feeds, which all chats share, and each chat's subscriptions to them."""

from datetime import datetime

from sqlalchemy import JSON, UniqueConstraint
from sqlmodel import Field

from storage.tables.row import NEVER_REUSE_IDS, Row, utc_now


class Feed(Row, table=True):
    __table_args__ = NEVER_REUSE_IDS

    key: str = Field(unique=True)  # A digest of the URL and its credentials.
    url: str
    title: str = ""
    status: str = "new"
    next_poll_at: datetime = Field(default_factory=utc_now, index=True)


class Subscription(Row, table=True):
    __table_args__ = (UniqueConstraint("chat_id", "feed_id"), NEVER_REUSE_IDS)

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE")
    feed_id: int = Field(foreign_key="feed.id", ondelete="CASCADE", index=True)
    name: str = ""  # Empty means the feed's own title.
    weight: float = 1.0
    starred: bool = False
    tags: list[str] = Field(default_factory=list, sa_type=JSON)
    max_age_days: float | None = None
    local_only: bool = False  # Its text never goes to a cloud model.
    created_at: datetime = Field(default_factory=utc_now)
