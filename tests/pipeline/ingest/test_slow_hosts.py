"""A download gives up after a minute, so stories that come while it is open did not wait for it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from sqlmodel import select

from pipeline.ingest.subscribe import add
from pipeline.sources.feed_address import FeedAddress
from storage.queries.messaging import chats
from storage.tables.articles import Article, Extent, Stage
from storage.tables.feeds import Feed
from tests.support.running import Running
from tests.support.stand_ins import chat_server
from tests.support.stand_ins.origin import DeadHost, item, page, prose, rss, trickle
from tests.support.stand_ins.telegram import Telegram

PATIENCE = 40


@pytest.fixture
def dead():
    with ExitStack() as stack:
        yield lambda **how: stack.enter_context(closing(DeadHost(**how))).base


@pytest.fixture
def background(app):
    with ThreadPoolExecutor() as threads:
        yield threads.submit
        app.stopping.set()


def follow(app, urls):
    with app.db.write() as session:
        return add(session, chats.TERMINAL_ID, [FeedAddress.typed(url) for url in urls]).added


def in_stories(app):
    with app.db.read() as session:
        ready = select(Article.title, Article.extent).where(Article.stage == Stage.READY)
        return dict(session.exec(ready).all())


def expect(app, stories):
    give_up = time.monotonic() + PATIENCE
    while in_stories(app) != stories and time.monotonic() < give_up:
        time.sleep(0.1)
    assert in_stories(app) == stories


def healthy(origin, subject="Dues"):
    link = origin.serve(f"/{subject}", page(prose(subject)))
    return origin.serve(f"/{subject}.xml", rss(item(subject, link, "The council…")))


@pytest.mark.parametrize("take_in", ["fetch", "poll_due"])
def test_a_healthy_feed_passes_more_bad_hosts_than_there_are_slots(
    app, origin, elsewhere, dead, background, take_in
):
    bad = [f"{dead(refuses=n % 4 == 0)}/feed" for n in range(60)]
    follow(app, [*bad, elsewhere.serve("/feed", trickle), healthy(origin)])
    under_way = background(getattr(app.ingester, take_in))
    expect(app, {"Dues": Extent.FULL})
    assert not under_way.done()


def test_feeds_that_hang_make_way_for_others_on_their_host(app, origin, background, monkeypatch):
    monkeypatch.setattr("pipeline.http.download_slots.SLOW_SECONDS", 0.5)
    answer, subjects = threading.Event(), ["Dues", "Ferries", "Tolls"]

    def feed(subject):
        return rss(item(subject, text=prose(subject)))

    slow = [origin.serve(f"/{n}", lambda _, n=n: answer.wait(60) and feed(f"Berth {n}")) for n in range(4)]
    follow(app, [*slow, *(origin.serve(f"/{each}", feed(each)) for each in subjects)])
    under_way = background(app.ingester.fetch)
    expect(app, dict.fromkeys(subjects, Extent.FULL))
    answer.set()
    assert (under_way.result().new, under_way.result().failures) == (7, {})
    assert all(len(origin.hits(f"/{n}")) <= 2 for n in range(4))


def test_an_item_goes_on_without_its_slow_page_and_gets_it_later(
    app, origin, elsewhere, background, monkeypatch
):
    monkeypatch.setattr("pipeline.http.download_slots.SLOW_SECONDS", 0.5)
    answer, subjects = threading.Event(), ["Dues", "Ferries", "Tolls", "Moorings"]
    for each in subjects:
        elsewhere.serve(f"/{each}", lambda _, each=each: answer.wait(60) and page(prose(each)))
    items = [item(each, f"{elsewhere.base}/{each}", f"The council on {each}…") for each in subjects]
    follow(app, [origin.serve("/feed", rss(*items))])
    under_way = background(app.ingester.fetch)
    expect(app, dict.fromkeys(subjects, Extent.EXCERPT))
    answer.set()
    assert under_way.result().updated == 0
    assert in_stories(app) == dict.fromkeys(subjects, Extent.FULL)


def test_someone_who_is_waiting_leaves_a_silent_feed_to_the_service(app, origin, dead, monkeypatch):
    monkeypatch.setattr("pipeline.ingest.ingester._LONGEST_LULL_SECONDS", 0.5)
    [silent] = follow(app, [f"{dead()}/feed"])
    assert not app.ingester.fetch([silent], fresh_only=True).polled
    with app.db.read() as session:
        assert session.get(Feed, silent).history == ""


async def test_the_service_polls_what_comes_due_while_a_round_is_open(home, origin, elsewhere, monkeypatch):
    monkeypatch.setattr("bot.service.jobs.ROUND_ALONE_SECONDS", 0.5)
    async with Telegram() as server, Running(home, server) as bot:
        follow(bot.app, [elsewhere.serve("/feed", trickle)])
        await chat_server.until(lambda: elsewhere.asked, "the slow feed's poll")
        follow(bot.app, [healthy(origin)])
        await chat_server.until(lambda: in_stories(bot.app) == {"Dues": Extent.FULL}, "the story", PATIENCE)
        assert len(elsewhere.asked) == 1
