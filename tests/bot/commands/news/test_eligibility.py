"""What a chat had no chance to get stays eligible, and nothing else comes back."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.commands.news import scheduled
from pipeline.ingest.freshness import fresh_times
from storage.queries.messaging import chats
from tests.support.article_seeder import ArticleSeeder
from tests.support.reader import BANK, CHEESE, CUBS, EVENTS, FERRY

DAY = timedelta(days=1)


def titles(message):
    return {story["title"] for story in message.data["stories"] + message.data["starred"]}


@pytest.fixture
def set_chat(me, app):
    def change(**fields):
        with app.db.write() as session:
            chats.change(session, me.chat, **fields)

    return change


@pytest.fixture
def others_carry_on(me, store, clock):
    """Each step brings a story from another feed, and a briefing."""
    events = iter(EVENTS[2:])

    def go_on(steps, step=DAY):
        for _ in range(steps):
            clock.shift(step)
            store("Wire", [next(events).report()])
            assert me.titles("/brief")

    return go_on


@pytest.mark.parametrize(
    ("starred", "step", "status"), [(True, DAY, 503), (False, 5 * DAY, 503), (False, DAY, 200)]
)
def test_posts_from_an_outage_are_sent_and_the_archive_is_not(
    me, store, web, choose, others_carry_on, starred, step, status
):
    known = FERRY.report()
    url = store("Friend", [known])
    choose("Friend", starred=starred)
    me("/brief")
    archived = CUBS.report(date=known.date - DAY)
    missed = BANK.report(date=known.date + DAY / 4)
    web.put(
        url.removeprefix(web.base), "<rss><channel><title>Friend</title></channel></rss>", "text/xml", status
    )
    others_carry_on(4, step)
    store("Friend", [missed, known, archived])
    assert me.why(missed)["status"] == ("next_starred" if starred else "waiting")
    assert me.why(archived)["status"] == "too_old"
    briefing = me("/brief")
    assert titles(briefing) == {BANK.title} and "Catching up" not in briefing.text()


def test_a_late_retelling_is_only_more_coverage(me, store, others_carry_on):
    first = FERRY.report()
    store("Herald", [known := BANK.report(hours_ago=3)])
    store("Post", [first])
    me("/brief")
    others_carry_on(5)
    store("Herald", [FERRY.retold(date=first.date + DAY), known])
    data = me("/brief").data
    assert (len(data["stories"]), len(data["more_coverage"])) == (0, 1)


def test_an_article_that_was_held_up_before_it_had_a_story_is_sent(me, app, store, clock, web):
    store("Friend", [FERRY.report()])
    me("/brief")
    seeder = ArticleSeeder(app)
    held = seeder.file("Friend", BANK.title, BANK.text, feed_id=1, stage="page")
    for event in EVENTS[2:6]:
        clock.shift(DAY)
        seeder.file("Friend", event.title, event.text, feed_id=1)
        seeder.fold()
        assert me.titles("/brief") == [event.title]
    seeder.revise(held, BANK.title, BANK.text)
    seeder.fold()
    assert me.titles() == [BANK.title]


def test_a_late_post_expires_like_any_other(me, store, choose, set_chat, others_carry_on):
    set_chat(length=1)
    store("Friend", [known := FERRY.report()])
    me("/brief")
    others_carry_on(4)
    store("Friend", [missed := BANK.report(date=known.date + DAY / 4), known])
    choose("Friend", weight=0.1)
    others_carry_on(3)
    assert me.why(missed)["status"] == "too_old"


def test_undated_posts_from_an_outage_are_all_news():
    now = datetime(2027, 3, 1, tzinfo=UTC)
    times = fresh_times([None] * 12, [n == 9 for n in range(12)], now - 4 * DAY, now)
    assert times[:9] == [now] * 9 and all(time < now - 4 * DAY for time in times[10:])


def test_a_long_pause_loses_no_starred_post(me, store, choose, clock):
    store("Friend", [FERRY.report()])
    choose("Friend", starred=True)
    me("/brief")
    clock.shift(DAY)
    store("Friend", [BANK.report()])
    clock.shift(40 * DAY)
    assert me.titles() == [BANK.title]


@pytest.fixture
def week(me, store, clock, set_chat):
    """Eight stories came on the day after a briefing of two."""
    set_chat(length=2)
    store("Wire", [CUBS.report()])
    me("/brief")
    clock.shift(1.5 * DAY)
    store("Wire", [event.report() for event in EVENTS[:8]])
    return {event.title for event in EVENTS[:8]}


@pytest.mark.parametrize(("weekdays", "later"), [([0], 3 * DAY), (list(range(7)), DAY / 8)])
def test_what_did_not_fit_can_be_asked_for(me, app, week, clock, set_chat, weekdays, later):
    set_chat(weekdays=weekdays)
    clock.shift(5.5 * DAY)
    briefing = me.deliver(scheduled.briefing(app, me.chat))
    assert "6 more stories did not fit" in briefing.text()
    second = me.press(briefing, "Next")
    clock.shift(later)
    assert titles(briefing) | titles(second) | titles(me("/brief")) | titles(me("/brief")) == week
    assert "Nothing new" in me("/brief").data["note"]


@pytest.mark.parametrize(("weekdays", "later"), [([0], 7 * DAY), (list(range(7)), DAY)])
def test_what_did_not_fit_is_no_backlog_for_the_next_briefing(
    me, store, week, clock, set_chat, weekdays, later
):
    set_chat(weekdays=weekdays)
    clock.shift(5.5 * DAY)
    me("/brief")
    clock.shift(later)
    store("Wire", [CHEESE.report()])
    assert me.titles() == [CHEESE.title]


@pytest.mark.parametrize("weekdays", [[0], list(range(7))])
def test_a_short_briefing_leaves_the_rest_waiting(me, week, clock, set_chat, weekdays):
    set_chat(weekdays=weekdays)
    clock.shift(3 * DAY)
    first = titles(me("/brief --limit 1"))
    clock.shift(2.5 * DAY)
    assert titles(me("/brief --limit 20")) == week - first


def test_short_briefings_add_up_to_a_whole_one(me, week, clock):
    for _ in range(4):
        clock.shift(DAY)
        me("/brief --limit 1")
    clock.shift(DAY)
    assert me.titles() == []


def test_news_that_came_while_a_briefing_waited_for_its_platform_is_sent(me, store, clock):
    store("Wire", [FERRY.report()])
    waiting = me.draft("/brief")
    clock.shift(DAY / 8)
    store("Wire", [BANK.report()])
    clock.shift(DAY / 2)
    me.deliver(waiting)
    clock.shift(7 * DAY)
    assert me.titles() == [BANK.title]
