"""When to poll a feed next, and how healthy it is. These rules change a feed's row and do no I/O."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from config.errors import DaybriefError
from pipeline.http.errors import FetchError, as_problem, pause_left
from storage.tables.feeds import Feed, Health

MINUTE, HOUR, DAY = 60, 3600, 86400
FASTEST = 10 * MINUTE
SLOWEST = 6 * HOUR
QUIET_AFTER = timedelta(days=7)
QUIET_SECONDS = 12 * HOUR
MISSING_FOR = timedelta(days=2)

_HISTORY_SECONDS = 14 * DAY
_EVEN_GAP = 6 * HOUR  # A feed with this gap between items is polled once for each.
_OUTAGE = HOUR  # How long a busy feed may be down with no item lost.
_MOST_POLLS_AN_ITEM = 3
_POLLS_REMEMBERED = 50


def note_items(feed: Feed, arrivals: Sequence[float], listed: int, now: datetime, *, has_new: bool) -> None:
    """Learns from the timestamps of a feed's items so far, of which it lists `listed` at a time."""
    feed.rhythm_seconds = _interval_seconds(arrivals, listed, now.timestamp())
    if feed.last_item_at is None:
        feed.last_item_at = datetime.fromtimestamp(max(arrivals), UTC) if arrivals else now
    elif has_new:
        feed.last_item_at = now


def note_success(feed: Feed, now: datetime) -> None:
    is_quiet = feed.last_item_at is not None and now - feed.last_item_at >= QUIET_AFTER
    feed.status = Health.QUIET if is_quiet else Health.OK
    feed.history = (feed.history + "+")[-_POLLS_REMEMBERED:]
    feed.problem, feed.repeats, feed.failing_since, feed.read_at = {}, 0, None, now
    _schedule(feed, QUIET_SECONDS if is_quiet else feed.rhythm_seconds, now)


def note_failure(feed: Feed, error: DaybriefError, now: datetime) -> None:
    status = error.status if isinstance(error, FetchError) else None
    is_repeat = feed.problem.get("key") == error.key
    feed.repeats = feed.repeats + 1 if is_repeat else 1
    feed.failing_since = feed.failing_since if is_repeat and feed.failing_since else now
    feed.problem = as_problem(error, now)
    feed.history = (feed.history + "-")[-_POLLS_REMEMBERED:]
    lasted = now - feed.failing_since
    backoff = FASTEST * 2 ** min(feed.repeats, 10)
    # Soon at first, since most trouble passes, and then ever more rarely.
    seconds = max(min(backoff, feed.rhythm_seconds), lasted.total_seconds() / 8)
    feed.status = Health.FAILING
    if status in (401, 403):
        feed.status = Health.ATTENTION
        seconds = max(backoff, 2 * feed.rhythm_seconds)
    elif status == 404:
        seconds = backoff
    if status == 410 or (
        status == 404 and (feed.repeats >= 10 or (feed.repeats >= 3 and lasted >= MISSING_FOR))
    ):
        feed.status = Health.DISABLED
    _schedule(feed, max(min(seconds, DAY), pause_left(feed.problem, now)), now)


def revive(feed: Feed, now: datetime) -> None:
    feed.status, feed.next_poll_at = Health.NEW, now
    feed.problem, feed.repeats, feed.failing_since = {}, 0, None


def success_rate(feed: Feed) -> float | None:
    return feed.history.count("+") / len(feed.history) if feed.history else None


def _interval_seconds(arrivals: Sequence[float], listed: int, now: float) -> int:
    times = sorted(time for time in arrivals if now - time < _HISTORY_SECONDS)
    if not times:
        return SLOWEST
    gap = max(HOUR, min(now - min(arrivals), _HISTORY_SECONDS)) / len(times)
    # For a given number of requests, items wait least when the interval goes with the root of their gap.
    interval = math.sqrt(gap * _EVEN_GAP)
    # How soon the whole list is replaced at busy times. Items that come at one moment are one batch.
    spans = (late - early for early, late in zip(times, times[max(listed - 1, 1) :], strict=False))
    turnovers = sorted(span for span in spans if span > MINUTE) or [math.inf]
    turnover = turnovers[len(turnovers) // 5]
    keeping_up = max((turnover - _OUTAGE) / 2, gap / _MOST_POLLS_AN_ITEM, FASTEST)
    return round(max(FASTEST, min(interval, keeping_up, SLOWEST)))


def _schedule(feed: Feed, seconds: float, now: datetime) -> None:
    # Each feed is stretched by its own few percent, so that those imported together drift apart.
    feed.next_poll_at = now + timedelta(seconds=seconds * (1 + feed.id % 16 / 200))
