"""The real service with real worker processes."""

import logging
import threading
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest
from prometheus_client import generate_latest

from bot.commands import membership
from bot.messages.incoming import Place, Sender
from bot.service.health import HealthServer
from pipeline.sources.feed_address import FeedAddress
from storage import migrations
from storage.maintenance import counts
from storage.queries import job_queue
from storage.queries.ingest import feeds, subscriptions
from storage.tables.row import utc_now
from tests.support import servers
from tests.support.processes import Process
from tests.support.running import Running
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.origin import DeadHost, item, page, prose, rss
from tests.support.stand_ins.telegram import Telegram

PATIENCE = 120


@pytest.fixture
def start_worker(empty_servers, app, tmp_path):
    started = []

    async def start(**settings):
        started.append(process := Process("worker", tmp_path / f"worker-{len(started)}", **settings))
        await process.says("The worker is ready")
        return process

    yield start
    for process in started:
        process.kill()
        print(process.output)


@pytest.fixture
def idle_service(monkeypatch):
    """Only workers can then bring articles in."""
    monkeypatch.setattr("pipeline.ingest.ingester.Ingester.poll_due", lambda app: None)


def follow(app, urls, address="42"):
    with app.db.write() as session:
        chat = membership.let_in(session, Place("telegram", address, True), Sender(f"telegram:{address}"))
        chat.zone, chat.next_brief_at = "UTC", utc_now() + timedelta(days=1)
        stored = feeds.ensure(session, [FeedAddress.typed(url).new_feed() for url in urls])
        subscriptions.add(session, chat.id, {feed.id: {} for feed in stored})


async def all_in_stories(app, count):
    def stages():
        with app.db.read() as session:
            return counts.articles_by_stage(session)

    await until(lambda: stages() == {"ready": count}, "the articles' stories", PATIENCE)


def full_feed(origin):
    return origin.serve("/feed", rss(item("The ferry's cost is queried", "", prose("the ferry"))))


def slow_page(origin):
    """A feed whose page hangs at the first request. Returns its URL."""
    link = origin.serve("/ferry", lambda _: threading.Event().wait(20) or None, page(prose("the ferry")))
    return origin.serve("/feed", rss(item("The ferry's cost is queried", link, "The council…")))


async def test_workers_bring_in_the_news_and_the_briefing_goes_once(
    start_worker, idle_service, app, home, web, empty_servers
):
    workers = [await start_worker(), await start_worker()]
    async with Telegram() as server:
        seat = server.private()
        seat.chat.refusal = None
        follow(app, web.samples())
        servers.execute("UPDATE chat SET next_brief_at = now()", empty_servers["database_url"])
        async with Running(home, server) as bot:
            await until(lambda: seat.screen, "the briefing", PATIENCE)
            await bot.idle()
            await bot.restart()
            await bot.idle()
            passages = "SELECT 1 FROM passagevector"
            await until(
                lambda: servers.execute(passages, empty_servers["database_url"]), "passages", PATIENCE
            )

    assert sum(not message.silent for message in seat.screen) == 1
    assert sum(len(message.links) for message in seat.screen) >= 5
    assert set(web.hits.values()) - {web.hits["/robots.txt"]} <= {1}
    with app.db.read() as session:
        assert list(counts.articles_by_stage(session)) == ["ready"]
    for worker in workers:
        worker.popen.terminate()
    assert [await worker.ends() for worker in workers] == [0, 0]
    assert job_queue.live_workers(app.db, 10) == 0
    assert not any("Traceback" in worker.output for worker in workers)


async def test_silent_hosts_in_many_jobs_hold_up_no_other_feed(
    start_worker, idle_service, app, home, origin, monkeypatch
):
    monkeypatch.setattr("pipeline.hosted.dispatch.FEEDS_A_JOB", 4)
    await start_worker()
    with ExitStack() as stack:
        follow(app, [f"{stack.enter_context(closing(DeadHost())).base}/feed" for _ in range(40)])
        follow(app, [full_feed(origin)], "43")
        async with Running(home):
            await all_in_stories(app, 1)
            with app.db.read() as session:
                assert counts.feeds_by_health(session) == {"new": 40, "ok": 1}


async def test_a_killed_workers_job_is_taken_over(start_worker, idle_service, app, home, origin, caplog):
    doomed = await start_worker()
    follow(app, [slow_page(origin)])
    async with Running(home):
        await until(lambda: origin.hits("/ferry"), "the page to be asked for", PATIENCE)
        await start_worker()
        doomed.kill()
        await until(lambda: origin.hits("/ferry")[1:], "the page to be asked for again", PATIENCE)
        await all_in_stories(app, 1)
    assert len(origin.hits("/ferry")) == 2
    assert "its read job goes to another" in caplog.text


async def test_the_service_does_the_work_when_the_last_worker_dies(start_worker, app, home, origin, caplog):
    caplog.set_level(logging.INFO, "pipeline")
    doomed = await start_worker()
    async with Running(home):
        await until(lambda: "Workers: 1" in caplog.text, "the service to see the worker")
        follow(app, [slow_page(origin)])
        await until(lambda: origin.hits("/ferry"), "the page to be asked for", PATIENCE)
        doomed.kill()
        await until(lambda: origin.hits("/ferry")[1:], "the page to be asked for again", PATIENCE)
        await all_in_stories(app, 1)
    assert "the service does their work" in caplog.text


async def test_without_chroma_news_is_still_briefed_and_searched(start_worker, app, home, origin):
    closed = f"http://127.0.0.1:{servers.free_port()}"
    await start_worker(chroma_url=closed)
    follow(app, [full_feed(origin)])
    async with Telegram() as server, Running(home, server, chroma_url=closed) as bot:
        await all_in_stories(app, 1)
        for command in ("/brief", "/search ferry"):
            assert "cost is queried" in (await server.private().command(command)).text
        metrics = generate_latest(HealthServer(bot.service)).decode()
    assert "daybrief_workers 1.0" in metrics


async def test_service_and_worker_outlive_their_connections(
    start_worker, idle_service, app, home, origin, empty_servers
):
    await start_worker()
    async with Running(home) as bot:
        others = "datname = current_database() AND pid != pg_backend_pid()"
        cut = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}"
        servers.execute(cut, empty_servers["database_url"])
        follow(app, [full_feed(origin)])
        await all_in_stories(app, 1)
        assert bot.service.failure is None


async def test_a_worker_with_another_model_says_so_and_stops(start_worker, app, home, origin, monkeypatch):
    worker = await start_worker()
    async with Running(home) as bot:
        monkeypatch.setattr(bot.app.embedder, "name", "another-model")
        follow(app, [full_feed(origin)])
        assert await worker.ends() == 1
    assert "the service has another-model" in worker.output


def test_a_worker_leaves_an_upgrade_to_the_service(empty_servers, app, daybrief, monkeypatch):
    later = [*migrations.revisions(), "9999"]
    monkeypatch.setattr(migrations, "revisions", lambda: later)
    assert "service first" in daybrief.refusal("worker")
