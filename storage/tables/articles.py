"""Articles, as each feed brought them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index, String, UniqueConstraint
from sqlmodel import Field

from storage.tables.row import NEVER_REUSE_IDS, Row, utc_now

_EMPTY, _ZERO = {"server_default": ""}, {"server_default": "0"}


class Stage(StrEnum):
    PAGE = "page"  # Its page is still to be read.
    TEXT = "text"  # Its text is settled.
    INDEXED = "indexed"  # Classified, and in both indexes.
    READY = "ready"  # In a story.


class Extent(StrEnum):
    """How much of the article could be read."""

    FULL = "full"
    EXCERPT = "excerpt"
    SUSPECT = "suspect"  # Kept for want of better, and never summarised.
    HEADLINE = "headline"


class Article(Row, table=True):
    __table_args__ = (
        UniqueConstraint("feed_id", "identity"),
        Index("ix_article_feed_fresh", "feed_id", "fresh_at"),
        Index("ix_article_feed_published", "feed_id", "published"),
        Index("ix_article_ready_fresh", "ready_at", "fresh_at"),
        NEVER_REUSE_IDS,
    )

    feed_id: int = Field(foreign_key="feed.id", ondelete="CASCADE")
    identity: str = Field(index=True)  # A digest, equal for one article in any feed.
    url: str = Field(index=True)
    title: str
    language: str = Field(default="en", index=True)  # Which of "en" and "zh" it is handled as.
    written_in: str | None = None  # Any language's code. Where it is missing, `language` stands for it.
    content_hash: str = Field(index=True)
    extent: Extent = Field(default=Extent.FULL, sa_type=String)
    stage: Stage = Field(default=Stage.TEXT, sa_type=String, index=True)
    published: datetime = Field(default_factory=utc_now)  # When first seen, if it has no credible date.
    seen_at: datetime = Field(default_factory=utc_now)
    fresh_at: datetime = Field(default_factory=utc_now, index=True)  # When it was news, whatever it claims.
    version: int = 1
    updated_at: datetime | None = None

    from_page: bool = False  # Whether the text is the page's rather than the feed's.
    page_due_at: datetime | None = Field(default=None, index=True)  # When to read the page, or read it again.
    page_tries: int = 0
    page_problem: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # As in `Feed.problem`.

    keywords: list[str] = Field(default_factory=list, sa_type=JSON)
    kind: str = "news"
    quality: float = 0.5
    junk: str = ""  # Why it is an advert or filler, if it is.

    story_id: int | None = Field(default=None, index=True)
    story_confidence: float = 1.0
    original_id: int | None = Field(default=None, index=True)  # Shared by a text and its reprints.

    text: str = ""  # SQLite must pass over it to reach a later column, so those are read from an index.
    ready_at: datetime | None = None  # When it first had a story, and so could be briefed.

    # All empty for a plain article, which lets SQLite read them without passing over its text.
    form: str = Field(default="", sa_column_kwargs=_EMPTY)  # Such as "link", "release" or "video".
    publisher: str = Field(default="", sa_column_kwargs=_EMPTY)  # Its outlet, if that is not its feed.
    discussion_url: str = Field(default="", sa_column_kwargs=_EMPTY)
    points: int = Field(default=0, sa_column_kwargs=_ZERO)  # Votes on the site that linked to it.
    seconds: int = Field(default=0, sa_column_kwargs=_ZERO)  # The length of a recording.
    transcript_url: str = Field(default="", sa_column_kwargs=_EMPTY)  # Read in place of its page.


class ArticleVersion(Row, table=True):
    """An article's text before it changed."""

    article_id: int = Field(foreign_key="article.id", ondelete="CASCADE", index=True)
    version: int
    title: str
    replaced_at: datetime
    text: str
