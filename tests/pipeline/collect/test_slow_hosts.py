"""A download gives up after a minute, so stories that come while it is open did not wait for it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from sqlmodel import select

from pipeline.collect.intake import fetch, poll_due
from pipeline.collect.sources import Source
from pipeline.collect.subscribe import add
from storage import chats
from storage.tables.articles import Article, Extent, Stage
from storage.tables.feeds import Feed
from tests.stand_ins import chat_server
from tests.stand_ins.origin import DeadHost, item, page, prose, rss, trickle
from tests.stand_ins.running import Running
from tests.stand_ins.telegram import Telegram

PATIENCE = 40


@pytest.fixture
def dead():
    with ExitStack() as stack:
        yield lambda **how: stack.enter_context(closing(DeadHost(**how))).base


@pytest.fixture
def background(room):
    with ThreadPoolExecutor() as threads:
        yield threads.submit
        room.stopping.set()


def follow(room, urls):
    with room.db.write() as session:
        return add(session, chats.TERMINAL_ID, [Source.typed(url) for url in urls]).added


def in_stories(room):
    with room.db.read() as session:
        ready = select(Article.title, Article.extent).where(Article.stage == Stage.READY)
        return dict(session.exec(ready).all())


def expect(room, stories):
    give_up = time.monotonic() + PATIENCE
    while in_stories(room) != stories and time.monotonic() < give_up:
        time.sleep(0.1)
    assert in_stories(room) == stories


def healthy(origin, subject="Dues"):
    link = origin.serve(f"/{subject}", page(prose(subject)))
    return origin.serve(f"/{subject}.xml", rss(item(subject, link, "The council…")))


@pytest.mark.parametrize("take_in", [fetch, poll_due])
def test_a_healthy_feed_passes_more_bad_hosts_than_there_are_slots(
    room, origin, elsewhere, dead, background, take_in
):
    bad = [f"{dead(refuses=n % 4 == 0)}/feed" for n in range(60)]
    follow(room, [*bad, elsewhere.serve("/feed", trickle), healthy(origin)])
    under_way = background(take_in, room)
    expect(room, {"Dues": Extent.FULL})
    assert not under_way.done()


def test_feeds_that_hang_make_way_for_others_on_their_host(room, origin, background, monkeypatch):
    monkeypatch.setattr("pipeline.collect.slots.SLOW_SECONDS", 0.5)
    answer, subjects = threading.Event(), ["Dues", "Ferries", "Tolls"]

    def feed(subject):
        return rss(item(subject, text=prose(subject)))

    slow = [origin.serve(f"/{n}", lambda _, n=n: answer.wait(60) and feed(f"Berth {n}")) for n in range(4)]
    follow(room, [*slow, *(origin.serve(f"/{each}", feed(each)) for each in subjects)])
    under_way = background(fetch, room)
    expect(room, dict.fromkeys(subjects, Extent.FULL))
    answer.set()
    assert (under_way.result().new, under_way.result().failures) == (7, {})
    assert all(len(origin.hits(f"/{n}")) <= 2 for n in range(4))


def test_an_item_goes_on_without_its_slow_page_and_gets_it_later(
    room, origin, elsewhere, background, monkeypatch
):
    monkeypatch.setattr("pipeline.collect.slots.SLOW_SECONDS", 0.5)
    answer, subjects = threading.Event(), ["Dues", "Ferries", "Tolls", "Moorings"]
    for each in subjects:
        elsewhere.serve(f"/{each}", lambda _, each=each: answer.wait(60) and page(prose(each)))
    items = [item(each, f"{elsewhere.base}/{each}", f"The council on {each}…") for each in subjects]
    follow(room, [origin.serve("/feed", rss(*items))])
    under_way = background(fetch, room)
    expect(room, dict.fromkeys(subjects, Extent.EXCERPT))
    answer.set()
    assert under_way.result().updated == 0
    assert in_stories(room) == dict.fromkeys(subjects, Extent.FULL)


def test_someone_who_is_waiting_leaves_a_silent_feed_to_the_service(room, origin, dead, monkeypatch):
    monkeypatch.setattr("pipeline.collect.intake._LONGEST_LULL_SECONDS", 0.5)
    [silent] = follow(room, [f"{dead()}/feed"])
    assert not fetch(room, [silent], fresh_only=True).polled
    with room.db.read() as session:
        assert session.get(Feed, silent).history == ""


async def test_the_service_polls_what_comes_due_while_a_round_is_open(home, origin, elsewhere, monkeypatch):
    monkeypatch.setattr("bot.duties.ROUND_ALONE_SECONDS", 0.5)
    async with Telegram() as server, Running(home, server) as bot:
        follow(bot.room, [elsewhere.serve("/feed", trickle)])
        await chat_server.until(lambda: elsewhere.asked, "the slow feed's poll")
        follow(bot.room, [healthy(origin)])
        await chat_server.until(lambda: in_stories(bot.room) == {"Dues": Extent.FULL}, "the story", PATIENCE)
        assert len(elsewhere.asked) == 1
