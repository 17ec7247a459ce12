"""What must hold when several machines use one database."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bot.messages.connected import ConnectedPlatforms
from bot.service.service import Service
from config.errors import DaybriefError
from pipeline.http.errors import AskedToWait
from pipeline.http.host_limits import REQUESTS_AT_ONCE
from storage.postgres.locks import SERVICE, Locks
from storage.queries.messaging import chats
from tests.support import servers
from tests.support.article_seeder import ArticleSeeder
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.origin import Reply, page, prose


def at_once(work, apps):
    with ThreadPoolExecutor(len(apps)) as threads:
        return list(threads.map(work, apps))


def download(app, url, kind="feed"):
    with app.web.visit() as visit:
        return getattr(visit, kind)(url)


def test_what_a_writer_has_read_is_still_true_when_it_writes(machine, app):
    def append(app):
        for _ in range(10):
            with app.db.write() as session:
                chat = chats.terminal(session)
                time.sleep(0.005)
                chat.zone += "+"

    at_once(append, [machine(), machine(), machine()])
    with app.db.read() as session:
        assert chats.terminal(session).zone.count("+") == 30


def test_a_reader_sees_one_moment(machine, app):
    with app.db.read() as reading:
        before = chats.terminal(reading).zone
        with machine().db.write() as writing:
            chats.terminal(writing).zone = "Asia/Macau"
        reading.expire_all()
        assert chats.terminal(reading).zone == before


def test_machines_that_start_at_once_make_the_tables_once(machine):
    assert len(at_once(lambda _: machine(), range(4))) == 4


def test_machines_that_fold_at_once_start_each_story_once(machine, app):
    seeder = ArticleSeeder(app)
    seeder.file_all([(outlet, "The ferry's cost is queried", prose("the ferry")) for outlet in "ABC"])
    app.indexer.index_pending()
    assert sorted(at_once(lambda app: app.clusterer.fold_pending(), [machine(), machine(), machine()])) == [
        0,
        0,
        3,
    ]
    assert len(seeder.groups()) == 1


def test_a_host_gets_few_requests_at_once_from_all_machines_together(machine, origin):
    open_now, most, lock, full = set(), [], threading.Lock(), threading.Event()

    def answer(handler):
        with lock:
            open_now.add(handler)
            most.append(len(open_now))
            if len(open_now) == REQUESTS_AT_ONCE:
                full.set()
        full.wait(10)
        time.sleep(0.3)  # For one request too many to arrive.
        with lock:
            open_now.remove(handler)
        return "<rss/>"

    url = origin.serve("/feed", answer)
    at_once(lambda app: download(app, url), [machine(), machine(), machine()] * 3)
    assert (len(most), max(most)) == (9, REQUESTS_AT_ONCE)


def test_crawl_delay_holds_across_machines(machine, origin):
    origin.serve("/robots.txt", "User-agent: *\nCrawl-delay: 600")
    url = origin.serve("/report", page(prose("the ferry")))
    download(machine(), url, "page")
    with pytest.raises(AskedToWait) as wait:
        download(machine(), url, "page")
    assert wait.value.seconds > 500
    assert len(origin.hits("/report")) == 1


def test_machines_take_turns_at_a_short_crawl_delay(machine, origin):
    times = []
    origin.serve("/robots.txt", "User-agent: *\nCrawl-delay: 1")
    url = origin.serve("/report", lambda _: times.append(time.time()) or page(prose("the ferry")))
    apps, began = [machine(), machine(), machine()], time.time()
    at_once(lambda app: download(app, url, "page"), apps)
    assert [moment - began >= turn for turn, moment in enumerate(times)] == [True] * 3


def test_retry_after_holds_across_machines(machine, origin):
    busy = origin.serve("/busy", Reply(status=429, headers={"Retry-After": "600"}))
    for url in (busy, origin.serve("/other", "<rss/>")):
        with pytest.raises(AskedToWait):
            download(machine(), url)
    assert [path for path, _ in origin.asked] == ["/busy"]


async def test_a_second_service_is_refused_until_the_first_has_stopped(machine):
    async with Service(machine(), ConnectedPlatforms()):
        with pytest.raises(DaybriefError, match="already running on this database"):
            await Service(machine(), ConnectedPlatforms()).__aenter__()
    async with Service(machine(), ConnectedPlatforms()) as second:
        assert second.failure is None


async def test_a_service_stops_if_another_took_over_while_it_was_cut_off(machine, empty_servers, monkeypatch):
    cut_off, keep = threading.Event(), Locks.keep
    monkeypatch.setattr(Locks, "keep", lambda locks, name: cut_off.is_set() or keep(locks, name))
    with closing(Locks(machine().db.engine)) as rival:
        async with Service(machine(), ConnectedPlatforms()) as service:
            cut_off.set()
            ours = "(SELECT oid FROM pg_database WHERE datname = current_database())"
            holders = f"pg_locks WHERE locktype = 'advisory' AND database = {ours}"
            cut = f"SELECT pg_terminate_backend(pid, 5000) FROM {holders}"
            servers.execute(cut, empty_servers["database_url"])
            await until(lambda: rival.take(SERVICE), "the claim to lapse")
            cut_off.clear()
            await until(service.stop.is_set, "the service to stop")
    assert "already running" in str(service.failure)
