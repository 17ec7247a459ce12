"""What the poller asks of anything that a chat can follow: a cursor in, items out."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from pipeline.http.client import HttpSession
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.item import Item
from storage.tables.feeds import Feed, FeedKind

# One thread's turn at a host, which the download pool opens. A source with its own connection ignores it.
Visit = HttpSession


class Cursor(NamedTuple):
    """How far a source has been read. Only that source knows what the parts mean; any may be empty."""

    version: str = ""
    position: str = ""
    digest: str = ""

    @classmethod
    def of(cls, feed: Feed) -> "Cursor | None":
        """None if the feed has never been read."""
        return cls(feed.etag, feed.last_modified, feed.body_hash) if feed.read_at else None

    def save(self, feed: Feed) -> None:
        feed.etag, feed.last_modified, feed.body_hash = self


@dataclass(frozen=True)
class Reading:
    address: FeedAddress  # Where to read from now on.
    kind: FeedKind
    cursor: Cursor
    title: str = ""
    items: list[Item] | None = None  # Newest first, and some may be known. None if nothing has changed.


class Source(Protocol):
    def read(self, visit: Visit, address: FeedAddress, kind: FeedKind, cursor: Cursor | None) -> Reading:
        """Runs on the download pool's threads, and fails with a DaybriefError."""
