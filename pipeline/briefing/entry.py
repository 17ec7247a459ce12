"""What a briefing is made of, before any platform's markup."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pipeline.text.excerpt import Excerpt
from pipeline.text.language import language_of

OUTLETS_SHOWN = 6


class Role(StrEnum):
    """How an entry stands to what the chat has already received."""

    NEW = "new"
    UPDATE = "update"
    FOLLOW_UP = "follow_up"
    CORRECTION = "correction"
    COVERAGE = "coverage"  # It adds nothing, and gets a link at the foot.
    HEADLINE = "headline"  # A starred post that got no entry.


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
    text: str = ""  # Loaded only for the reports that a summary draws on, and never if it is suspect.
    version: int = 1
    identity: str = ""
    digests: tuple[str, ...] = ()
    is_excerpt: bool = False
    is_reprint: bool = False
    is_starred: bool = False
    form: str = ""
    seconds: int = 0
    discussion_url: str = ""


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
    said_before: frozenset[str] = frozenset()  # Sentences of its reports that must not be shown again.
    earlier_at: datetime | None = None
    earlier_url: str = ""
    is_saved: bool = False
    original: tuple[str, ...] = ()  # The headline and the summary that were translated, as they were written.

    @property
    def lead(self) -> Report:
        return self.reports[0]

    @property
    def discussion_url(self) -> str:
        return next((report.discussion_url for report in self.reports if report.discussion_url), "")

    @property
    def summary(self) -> str:
        return run_together(self.sentences)

    @property
    def from_excerpt(self) -> bool:
        """Whether nothing but feeds' excerpts could be read for the summary."""
        quoted = {excerpt.article_id for excerpt in self.excerpts} or {self.lead.id}
        return all(report.is_excerpt for report in self.reports if report.id in quoted)

    def other_outlets(self) -> list[Report]:
        """The reports listed under the summary: those it quotes, the starred, and a few outlets more."""
        quoted = {excerpt.article_id for excerpt in self.excerpts}
        shown = [report for report in self.reports[1:] if report.is_starred or report.id in quoted]
        outlets = {self.lead.outlet, *(report.outlet for report in shown)}
        for once_each in (True, False):
            for report in self.reports[1:]:
                is_wanted = not (once_each and report.outlet in outlets)
                if len(shown) < OUTLETS_SHOWN and is_wanted and report not in shown:
                    shown.append(report)
                    outlets.add(report.outlet)
        return shown


@dataclass(frozen=True)
class Briefing:
    language: str
    entries: tuple[Entry, ...]
    overview: tuple[str, ...] = ()
    starred: tuple[Entry, ...] = ()
    more_coverage: tuple[Entry, ...] = ()
    left_out: int = 0
    filtered: int = 0
    since: datetime | None = None  # Set when this is a catch-up after a break.


def story_label(story_id: int) -> str:
    """A story's id as people see it. The letter tells it from a number in a briefing."""
    return f"s{story_id}"


def run_together(sentences: tuple[str, ...]) -> str:
    """Chinese sentences take no space between them."""
    closed = ("。", "！", "？", "”", "」")
    spaced = (s if s.endswith(closed) and language_of(s) == "zh" else f"{s} " for s in sentences)
    return "".join(spaced).strip()
