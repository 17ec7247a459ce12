"""When to poll a feed next, and how healthy it is. These rules change a feed's row and do no I/O."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta

from config.errors import DaybriefError
from pipeline.collect.failures import AskedToWait, FetchError, as_problem
from storage.tables.feeds import Feed, Health

MINUTE, HOUR, DAY = 60, 3600, 86400
FASTEST = 10 * MINUTE
SLOWEST = 6 * HOUR
QUIET_AFTER = timedelta(days=7)
QUIET_SECONDS = 12 * HOUR
MISSING_FOR = timedelta(days=2)

_HISTORY_SECONDS = 14 * DAY
_POLLS_A_TURNOVER = 4  # So that a few polls can fail before an item drops off the feed.
_POLLS_REMEMBERED = 50


def rhythm_seconds(arrivals: Iterable[float], listed: int, now: datetime) -> int:
    """The interval for a feed whose items came at these timestamps, and which lists so many at a time."""
    end = now.timestamp()
    times = sorted(time for time in arrivals if end - time < _HISTORY_SECONDS)
    if not times:
        return SLOWEST
    gap = max(end - times[0], HOUR) / len(times)
    # For a given number of requests, items wait least when the interval goes with the root of their gap.
    interval = math.sqrt(gap * 1.5 * HOUR)
    # A feed that posts a whole list at one moment has no turnover to keep up with.
    spans = [late - early for early, late in zip(times, times[max(listed - 1, 1) :], strict=False)]
    turnover = min((span for span in spans if span > MINUTE), default=math.inf)
    return round(max(FASTEST, min(interval, turnover / _POLLS_A_TURNOVER, SLOWEST)))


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
    feed.problem = as_problem(error)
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
    _schedule(feed, min(seconds, DAY), now)
    if isinstance(error, AskedToWait):
        feed.next_poll_at = now + timedelta(seconds=error.seconds)


def revive(feed: Feed, now: datetime) -> None:
    feed.status, feed.next_poll_at = Health.NEW, now
    feed.problem, feed.repeats, feed.failing_since = {}, 0, None


def success_rate(feed: Feed) -> float | None:
    return feed.history.count("+") / len(feed.history) if feed.history else None


def _schedule(feed: Feed, seconds: float, now: datetime) -> None:
    # Each feed is stretched by its own few percent, so that those imported together drift apart.
    feed.next_poll_at = now + timedelta(seconds=seconds * (1 + feed.id % 16 / 200))
