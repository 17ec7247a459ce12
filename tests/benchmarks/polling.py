"""A simulated month of 200 feeds, polled by the real scheduling rules. It needs no data."""

import random
from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from pipeline.http.client import RETRIES
from pipeline.http.errors import TransientError
from pipeline.ingest import poll_schedule
from pipeline.ingest.poll_schedule import DAY, HOUR, MINUTE
from storage.tables.feeds import Feed

START = datetime(2027, 3, 1, tzinfo=UTC)  # A Monday.
MONTH = 30 * DAY
BAD_WEEK = (10 * DAY, 17 * DAY)
REMEMBERED = 300

# Of 20 feeds: how many, their items a day, how many items they list, and when they post.
MIX = [
    (1, (120, 300), (20, 50), "daytime"),
    (3, (20, 60), (10, 30), "daytime"),
    (3, (4, 15), (10, 20), "office"),
    (1, (15, 40), (40, 60), "batch"),
    (2, (2, 8), (10, 20), "bursts"),
    (4, (0.7, 2), (10, 20), "daytime"),
    (4, (0.05, 0.3), (5, 20), "daytime"),
    (2, (0.5, 3), (10, 20), "sleeps"),
]


@dataclass
class Outlet:
    times: list[float]  # Seconds from the start, with a history before it.
    listed: int
    outages: list[tuple[float, float]]


def run(data: Path | None = None, feeds: int = 200, seeds: int = 5) -> dict:
    """The worst of the seeds, for each way in which a fifth of the requests of one week can fail."""
    figures = {}
    for trouble in ("requests", "polls", "outages"):
        runs = [month(feeds, seed, trouble) for seed in range(seeds)]
        figures[trouble] = {
            "arrived": min(one["arrived"] for one in runs),
            "requests_against_30_minutes": max(one["requests"] for one in runs),
            "median_wait_minutes": max(one["wait"] for one in runs),
        }
    return figures


def month(feeds: int, seed: int, trouble: str) -> dict:
    """What fails is single "requests", whole "polls" with their retries, or all in "outages" of an hour."""
    chance, luck = random.Random(seed), random.Random(f"failures {seed}")
    kinds = [kind for count, *kind in MIX for _ in range(count)]
    published = requests = 0
    waits = []
    for number in range(feeds):
        outlet = _outlet(chance, *kinds[number % len(kinds)])
        published += sum(0 <= time < MONTH for time in outlet.times)
        asked, waited = _follow(Feed(id=number, key="", url=""), outlet, luck, trouble)
        requests += asked
        waits += waited
    return {
        "arrived": len(waits) / published,
        "requests": requests / (feeds * MONTH / (30 * MINUTE)),
        "wait": median(waits) / MINUTE,
    }


def _follow(feed, outlet, chance, trouble):
    """The requests made in the month, and how long each of its items waited to be seen."""
    clock, requests, seen, waits, arrivals = 0.0, 0, 0, [], []
    # The month's last items are picked up just after its end.
    while clock < MONTH + DAY:
        now = START + timedelta(seconds=clock)
        tries, worked = _ask(outlet, clock, chance, trouble)
        requests += tries if clock < MONTH else 0
        if worked:
            end = bisect_right(outlet.times, clock)
            if new := outlet.times[max(seen, end - outlet.listed) : end]:
                waits += [clock - time for time in new if 0 <= time < MONTH]
                arrivals += [START.timestamp() + time for time in new]
                del arrivals[: -(REMEMBERED + outlet.listed)]
                poll_schedule.note_items(feed, arrivals, min(end, outlet.listed), now, has_new=True)
            seen = end
            poll_schedule.note_success(feed, now)
        else:
            poll_schedule.note_failure(feed, TransientError("collect.server_error", host="", status=503), now)
        clock = (feed.next_poll_at - START).total_seconds() + chance.uniform(0, 15)  # The service's tick.
    return requests, waits


def _ask(outlet, clock, chance, trouble):
    """How many requests a poll takes, and whether it works."""
    if not BAD_WEEK[0] <= clock < BAD_WEEK[1]:
        return 1, True
    if trouble == "requests":
        tries = next((n for n in range(1, RETRIES + 2) if chance.random() >= 0.2), None)
        return tries or 1 + RETRIES, tries is not None
    fails = chance.random() < 0.2 if trouble == "polls" else any(a <= clock < b for a, b in outlet.outages)
    return (1 + RETRIES, False) if fails else (1, True)


def _outlet(chance, rates, sizes, habit):
    rate, zone = chance.uniform(*rates), chance.randrange(24) * HOUR
    asleep = chance.randrange(-10, 10)
    times = []
    for day in range(-60, 32):
        is_off = (habit in ("office", "batch") and day % 7 >= 5) or (
            habit == "sleeps" and 0 <= day - asleep < 15
        )
        # One day in fifteen has big news, and twice the posts.
        expected = 0 if is_off else rate * (2 if chance.random() < 1 / 15 else 1)
        count, elapsed = 0, chance.expovariate(1)
        while elapsed < expected:
            count, elapsed = count + 1, elapsed + chance.expovariate(1)
        burst = chance.uniform(6, 22)
        hours = {
            "daytime": lambda: chance.triangular(0, 24, 14),
            "office": lambda: chance.uniform(9, 18),
            "batch": lambda: 8.0,
        }.get(habit, lambda at=burst: at + chance.uniform(0, 0.5))
        times += [day * DAY + zone + hours() * HOUR for _ in range(count)]
    listed = chance.randint(*sizes)
    if habit == "batch":
        listed = max(times.count(time) for time in set(times))  # Such a feed lists its whole batch.
    outages = [(start, start + HOUR) for start in range(*BAD_WEEK, HOUR) if chance.random() < 0.2]
    return Outlet(sorted(times), listed, outages)
