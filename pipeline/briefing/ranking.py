"""The order in which stories are offered a place."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

from pipeline.briefing.entry import Role
from pipeline.briefing.preferences.chat_preferences import Preferences
from storage.queries.reader.listings import Listing
from storage.tables.articles import Extent

FOLLOWED = 4.0
STARRED = 1.5
UPDATE = 0.8  # A story's second day is worth a little less than its first.
ESSAY_QUALITY = 0.6
SHORTEST_WITH_ESSAY = 4
_SCORE = attrgetter("score")
_READABLE: dict[str, float] = {
    Extent.FULL: 1.0,
    Extent.EXCERPT: 0.8,
    Extent.HEADLINE: 0.7,
    Extent.SUSPECT: 0.6,
}


@dataclass(slots=True)
class Candidate:
    story_id: int
    listings: list[Listing]
    role: Role = Role.NEW
    score: float = 0.0
    sources: int = 1
    heading: str = ""


def rank(
    candidates: Sequence[Candidate], preferences: Preferences, now: datetime, window: timedelta, length: int
) -> list[Candidate]:
    """Best first, for a list of `length` stories drawn from the last `window`."""
    for candidate in candidates:
        _weigh(candidate, preferences, now, window)

    def lone_outlet(candidate: Candidate) -> str | None:
        return preferences.outlets[candidate.listings[0].feed_id].name if candidate.sources == 1 else None

    ordered = _share(candidates, lone_outlet)
    if len({candidate.heading for candidate in ordered}) > 1:
        ordered = _share(ordered, lambda candidate: candidate.heading)
    if length >= SHORTEST_WITH_ESSAY:
        place = next((n for n, candidate in enumerate(ordered) if _is_essay(candidate)), 0)
        if place >= length:
            ordered.insert(length - 1, ordered.pop(place))
    return ordered


def independent_sources(listings: Sequence[Listing], preferences: Preferences) -> int:
    """Outlets that wrote a report of their own: a text counts once, however many carry it."""
    first = {listing.original_id: listing for listing in reversed(listings)}.values()
    once = {listing.identity: listing for listing in first}.values()
    return len({preferences.outlets[listing.feed_id].name for listing in once})


def _weigh(candidate: Candidate, preferences: Preferences, now: datetime, window: timedelta) -> None:
    listings = candidate.listings
    outlets = [preferences.outlets[listing.feed_id] for listing in listings]
    if len(listings) > 1:
        candidate.sources = independent_sources(listings, preferences)
    worth = max(
        outlet.weight * (STARRED if outlet.starred else 1) * (0.5 + a.quality) * _READABLE[a.extent]
        for a, outlet in zip(listings, outlets, strict=True)
    )
    freshness = 0.5 ** max(0.0, (now - listings[-1].fresh_at) / window)
    candidate.score = (1 + math.log2(candidate.sources)) * worth * freshness
    if preferences.followed(listings):
        candidate.score *= FOLLOWED
    if candidate.role == Role.UPDATE:
        candidate.score *= UPDATE
    tags = [outlet.tags[0] for outlet in outlets if outlet.tags]
    candidate.heading = max(dict.fromkeys(tags), key=tags.count) if tags else ""


def _share(candidates: Sequence[Candidate], group: Callable[[Candidate], Hashable]) -> list[Candidate]:
    """The D'Hondt method: a group's second story counts half, its third a third."""
    taken: Counter[Hashable] = Counter()
    for candidate in sorted(candidates, key=_SCORE, reverse=True):
        if (name := group(candidate)) is not None:
            taken[name] += 1
            candidate.score /= taken[name]
    return sorted(candidates, key=_SCORE, reverse=True)


def _is_essay(candidate: Candidate) -> bool:
    return candidate.sources == 1 and any(
        a.kind in ("opinion", "tutorial") and a.extent == Extent.FULL and a.quality >= ESSAY_QUALITY
        for a in candidate.listings
    )
