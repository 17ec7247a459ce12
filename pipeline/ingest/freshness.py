"""Decides when an item was news, so that a bad date neither hides a new item nor revives an old one."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

BRIEFABLE = timedelta(days=2)  # How far back a new subscription reaches.
LONG_AGO = timedelta(days=8)  # Where an item of unknown age is put: before any briefing or recap.

_ZONE_ERROR = timedelta(hours=15)  # A date this little ahead is a recent one, in the wrong zone.
_EARLIEST = datetime(1971, 1, 1, tzinfo=UTC)
_LATE_LISTING = timedelta(days=3)
_UNDATED_AT_FIRST = 5


def credible(claimed: datetime | None, now: datetime) -> datetime | None:
    return min(claimed, now) if claimed and _EARLIEST < claimed < now + _ZONE_ERROR else None


def fresh_times(
    claimed: Sequence[datetime | None], is_known: Sequence[bool], last_poll: datetime | None, now: datetime
) -> list[datetime]:
    """A time for each item of a document, given in the feed's order. Those of known items mean nothing."""
    dates = [credible(date, now) for date in claimed]
    if last_poll is None:
        return _at_first_sight(dates, now)
    newest_known = max(
        (date for date, known in zip(dates, is_known, strict=True) if date and known), default=None
    )
    first_known = is_known.index(True) if any(is_known) else 0
    times = []
    for position, date in enumerate(dates):
        # After a gap, undated items below those known are the archive, if the feed adds at the top.
        if date is None and 0 < first_known < position and now - last_poll > BRIEFABLE:
            times.append(min(last_poll, now) - LONG_AGO)
            continue
        if date is None or _is_last_year_by_mistake(date, now):
            times.append(now)
            continue
        # It was not there at the last poll. Unless it is older than what was, that says more than its date.
        is_latest = newest_known is not None and date >= newest_known
        is_late = position < first_known and last_poll - date < _LATE_LISTING
        times.append(max(date, last_poll) if is_latest or is_late else date)
    return times


def _at_first_sight(dates: Sequence[datetime | None], now: datetime) -> list[datetime]:
    """With no earlier poll to compare with, only its place in the list can date an undated item."""
    times = []
    above = now
    for position, date in enumerate(dates):
        below = next((later for later in dates[position : position + _UNDATED_AT_FIRST] if later), None)
        if date:
            above = date
        elif below and now - below < BRIEFABLE:
            above = max(above, below)
        elif position >= _UNDATED_AT_FIRST:
            above = min(above, now - LONG_AGO)
        times.append(above)
    return times


def _is_last_year_by_mistake(date: datetime, now: datetime) -> bool:
    with suppress(ValueError):  # 29 February.
        return now.month == 1 and abs(now - date.replace(year=date.year + 1)) < BRIEFABLE
    return False
