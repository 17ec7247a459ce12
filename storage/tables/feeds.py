"""Feeds, which all chats share, and each chat's subscriptions to them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, String, UniqueConstraint, false
from sqlmodel import Field, SQLModel

from storage.tables.row import NEVER_REUSE_IDS, Row, utc_now


class FeedKind(StrEnum):
    FEED = "feed"
    LISTING = "listing"  # A web page that is scanned for article links.
    MAIL = "mail"  # One sender in the owner's mail folder. Its URL is `mailto:` and their address.
    LINKS = "links"  # Holds pages that one chat sent to ask about. It is never polled or listed.


class Health(StrEnum):
    NEW = "new"  # Not polled yet.
    OK = "ok"
    QUIET = "quiet"  # It answers, but has had nothing new for a week.
    FAILING = "failing"
    ATTENTION = "attention"  # It refuses us, and someone has to look at its login.
    DISABLED = "disabled"


class PagePolicy(StrEnum):
    AUTO = "auto"  # Read the page when the feed has only an excerpt.
    ALWAYS = "always"
    NEVER = "never"


class Feed(Row, table=True):
    __table_args__ = NEVER_REUSE_IDS

    key: str = Field(unique=True)  # A digest of the first URL, the credentials and the selector.
    url: str
    headers: dict[str, str] = Field(default_factory=dict, sa_type=JSON, repr=False)
    kind: FeedKind = Field(default=FeedKind.FEED, sa_type=String)
    selector: str = ""
    title: str = ""
    # Set when the first poll found that the URL only leads to another feed, as a site's does.
    leads_to_id: int | None = Field(default=None, foreign_key="feed.id", ondelete="CASCADE")
    # False while what an earlier release stored from it may still hold its secrets.
    scrubbed: bool = Field(default=True, sa_column_kwargs={"server_default": false()})

    # The cursor of its source, under the names that a web feed gives the parts.
    etag: str = ""
    last_modified: str = ""
    body_hash: str = ""

    status: Health = Field(default=Health.NEW, sa_type=String)
    problem: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # The last failure's key and values.
    history: str = ""  # The latest polls, oldest first: "+" worked and "-" failed.
    repeats: int = 0  # How many polls in a row have ended in this same problem.
    failing_since: datetime | None = None
    read_at: datetime | None = None  # The last poll that worked.
    last_item_at: datetime | None = None
    rhythm_seconds: int = 3600
    next_poll_at: datetime = Field(default_factory=utc_now, index=True)


class FeedMemory(SQLModel, table=True):
    """Digests of the items that a feed lists or lately listed. They outlive the articles."""

    feed_id: int = Field(primary_key=True, foreign_key="feed.id", ondelete="CASCADE")
    entries: list[Any] = Field(sa_type=JSON)


class FeedBoilerplate(SQLModel, table=True):
    """Digests of the text that a feed repeats from item to item, the latest learnt first."""

    feed_id: int = Field(primary_key=True, foreign_key="feed.id", ondelete="CASCADE")
    pieces: list[str] = Field(sa_type=JSON)


class Subscription(Row, table=True):
    __table_args__ = (UniqueConstraint("chat_id", "feed_id"), NEVER_REUSE_IDS)

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE")
    feed_id: int = Field(foreign_key="feed.id", ondelete="CASCADE", index=True)
    name: str = ""  # Empty means the feed's own title.
    weight: float = 1.0
    starred: bool = False
    tags: list[str] = Field(default_factory=list, sa_type=JSON)
    max_age_days: float | None = None
    pages: PagePolicy = Field(default=PagePolicy.AUTO, sa_type=String)
    local_only: bool = False  # Its text never goes to a cloud model.
    created_at: datetime = Field(default_factory=utc_now)


class RemovedSubscription(SQLModel, table=True):
    """Kept for undoing, in a table of its own so that no query can mistake it for a live one."""

    chat_id: int = Field(primary_key=True, foreign_key="chat.id", ondelete="CASCADE")
    feed_id: int = Field(primary_key=True, foreign_key="feed.id", ondelete="CASCADE")
    choices: dict[str, Any] = Field(sa_type=JSON)
    removed_at: datetime = Field(default_factory=utc_now)
