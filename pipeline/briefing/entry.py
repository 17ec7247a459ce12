"""What a briefing is made of, before any platform's markup."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pipeline.text.excerpt import Excerpt


class Role(StrEnum):
    """How an entry stands to what the chat has already received."""

    NEW = "new"
    UPDATE = "update"
    FOLLOW_UP = "follow_up"
    CORRECTION = "correction"


@dataclass(frozen=True)
class Report:
    """One article, from a feed that the chat follows."""

    id: int
    feed_id: int
    outlet: str
    url: str
    title: str
    published: datetime
    language: str
    kind: str
    quality: float
    keywords: tuple[str, ...] = ()
    text: str = ""  # Loaded only for the reports that a summary draws on.
    version: int = 1
    is_excerpt: bool = False
    is_reprint: bool = False
    is_starred: bool = False


@dataclass(frozen=True)
class Entry:
    story_id: int
    title: str
    reports: tuple[Report, ...]  # The leading one first.
    sentences: tuple[str, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()  # The passages that the sentences stand on.
    role: Role = Role.NEW
    heading: str = ""
    told: tuple[str, ...] = ()  # What the chat was told of this story before.
    earlier_url: str | None = None
    is_saved: bool = False

    @property
    def lead(self) -> Report:
        return self.reports[0]

    @property
    def summary(self) -> str:
        return " ".join(self.sentences)


@dataclass(frozen=True)
class Briefing:
    language: str
    entries: tuple[Entry, ...]
    overview: tuple[str, ...] = ()
    starred: tuple[Entry, ...] = ()  # Posts of starred feeds that got no entry: headlines only.
    more_coverage: tuple[Entry, ...] = ()  # Reports on sent stories that add nothing.
    left_out: int = 0
    filtered: int = 0
    since: datetime | None = None  # Set when this is a catch-up after a break.
