from datetime import UTC, datetime, timedelta

import pytest

from pipeline.http.errors import FetchError
from pipeline.ingest import poll_schedule
from storage.tables.feeds import Feed, Health
from tests.benchmarks.polling import month

NOW = datetime(2027, 6, 10, tzinfo=UTC)


def polled(hours_apart, listed=20):
    feed = Feed(id=0, key="", url="")
    arrivals = [NOW.timestamp() - n * hours_apart * 3600 for n in range(listed)]
    poll_schedule.note_items(feed, arrivals, listed, NOW, has_new=True)
    poll_schedule.note_success(feed, NOW)
    return feed


def test_busier_feeds_are_polled_sooner():
    times = [polled(hours).next_poll_at for hours in (0.02, 0.2, 2, 48)]
    assert times == sorted(set(times))


def test_a_feed_slows_after_a_quiet_week_and_recovers():
    feed = polled(2)
    usual, later = feed.next_poll_at - NOW, NOW + timedelta(days=7)
    poll_schedule.note_success(feed, later)
    slow = feed.next_poll_at - later
    assert (feed.status, slow > usual) == (Health.QUIET, True)
    poll_schedule.note_items(feed, [later.timestamp(), NOW.timestamp()], 20, later, has_new=True)
    poll_schedule.note_success(feed, later)
    assert (feed.status, feed.next_poll_at - later < slow) == (Health.OK, True)


def test_a_404_disables_only_after_days():
    feed, now = polled(2), NOW
    while feed.status != Health.DISABLED:
        now = feed.next_poll_at
        poll_schedule.note_failure(feed, FetchError("collect.missing", host="", status=404), now)
    assert timedelta(days=2) <= now - NOW < timedelta(days=4)


def test_a_refusal_slows_the_feed_down():
    feed = polled(2)
    usual = feed.next_poll_at
    poll_schedule.note_failure(feed, FetchError("collect.refused", host="", status=401), NOW)
    assert (feed.status, feed.next_poll_at > usual, poll_schedule.success_rate(feed)) == (
        Health.ATTENTION,
        True,
        0.5,
    )


@pytest.mark.parametrize("trouble", ["requests", "polls"])
def test_a_month_of_mixed_feeds_arrives_with_few_requests(trouble):
    figures = month(feeds=20, seed=0, trouble=trouble)
    assert figures["arrived"] >= 0.995
    assert figures["requests"] <= 1 / 3
