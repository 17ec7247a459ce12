"""How long people wait on each platform, idle and during a fetch, and 200 briefings due at once.

The wait is from a person's action to the first message of the reply, with `daybrief run` as a process of its
own and the stand-ins on loopback. Of the real articles in its home, the first 2,000 are from the last day
and the rest from earlier weeks. They are put in stories at random, and only some get passage vectors.
"""

import asyncio
import itertools
import logging
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from statistics import median
from unittest import mock

import psutil
import time_machine
from sqlmodel import col, select, update

from bot.commands import membership
from bot.messages.incoming import Place, Sender
from config.settings import Settings
from pipeline.app import App
from pipeline.ingest.subscribe import copy_feeds
from pipeline.progress import no_progress
from pipeline.search.question import read_question
from storage.queries.messaging import chats
from storage.tables.articles import Article
from storage.tables.feeds import Feed
from storage.tables.row import utc_now
from tests.benchmarks.answer_speed import store
from tests.benchmarks.answers import SETS, rows
from tests.support.running import OWNER, Running
from tests.support.screen import Screen
from tests.support.stand_ins import chat_server, specs
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.sites import Post, Sites
from tests.support.stand_ins.telegram import Telegram
from tests.support.terminal import Terminal

FRESH = 2000
PASSAGE_SECONDS = 5
BRIEFINGS, QUESTIONS = 3, 11
OTHERS = ("/help", "/settings", "/status", "/feeds", "/mute", "/story 1", "/save 2", "/why 3", "/latest")
FETCHED_FEEDS, FETCHED_ITEMS = 25, 20
CHATS = 200
# Indexing and upkeep would go on for the whole run, and one chat's summaries would make the next one's free.
SERVICE = """
from pipeline.briefing import chat_news
from pipeline.upkeep.daily import Upkeep
from pipeline.upkeep.daily_backups import DailyBackups
from pipeline.upkeep.derived_indexes import DerivedIndexes
DerivedIndexes.fill = Upkeep.run = DailyBackups.make_if_due = lambda *_, **__: 0
chat_news._summary = chat_news._summary.__wrapped__
from bot.cli.main import main
main()
"""


def run(data: Path) -> dict:
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    # Checking each request against the specs takes longer than many replies do.
    with mock.patch.object(specs, "load", lambda _: None), mock.patch.object(chat_server, "GLANCE", 0.002):
        figures = asyncio.run(waits(data))
    return figures | {"crowd": {kind.name: asyncio.run(crowd(kind())) for kind in (Telegram, Discord)}}


async def waits(data):
    questions = [row["question"] for name in SETS for row in rows(data, name, "questions")]
    random.Random(1).shuffle(questions)
    asked, web = iter(questions), Sites()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        async with Telegram() as telegram, Discord() as discord, Terminal(home) as terminal:
            seats = [server.private() for server in (telegram, discord, terminal)]
            figures = {"home": build(home, data, seats[:2], web)}
            lists, importer = feed_lists(data, web), telegram.group()
            async with service(home, telegram, discord) as process:
                await importer.upload("feeds.opml", next(lists))  # Loads the model and the open stories.
                for seat in seats:
                    for line in ("/brief", f"/ask {next(asked)}"):
                        await wait_for_reply(seat, line)
                await at_rest(process)
                figures["idle"] = {seat.server.name: await timings(seat, asked) for seat in seats}
                async with fetching(importer, lists):
                    figures["fetching"] = {seat.server.name: await timings(seat, asked) for seat in seats}
    web.close()
    return figures


def build(home, data, seats, web):
    with App(Settings(home=home)) as app:
        store(app, data)
        now = utc_now()
        with app.db.write() as session:
            # The stored feeds are never polled, and their addresses lead to loopback in any case.
            session.exec(update(Feed).values(url=f"{web.base}/unused", next_poll_at=now + timedelta(days=1)))
            ids = session.exec(select(Article.id)).all()
            for week in range(10):
                older = (col(Article.id) > FRESH, col(Article.id) % 10 == week)
                session.exec(update(Article).where(*older).values(fresh_at=now - timedelta(weeks=2 + week)))
            source = chats.terminal(session)
            places = [(Place(s.server.name, s.address, private=True), Sender(s.identity)) for s in seats]
            readers = [membership.let_in(session, place, sender) for place, sender in places]
        for reader in readers:
            copy_feeds(app.db, source, reader)
        app.reranker.fetch(lambda: False)
        end = time.monotonic() + PASSAGE_SECONDS
        with_vectors = app.passage_index.fill(no_progress, lambda: time.monotonic() > end)
        return {
            "articles": len(ids),
            "fresh": min(len(ids), FRESH),
            "with_passage_vectors": with_vectors,
            "reranker": app.reranker.is_ready,
        }


def feed_lists(data, web):
    """OPML files without end, each of new feeds. Half of their articles have to be read from their pages."""
    articles = itertools.cycle(enumerate(reversed(rows(data, "load-mixed", "articles"))))
    for batch in itertools.count():
        outlines = ""
        for feed in range(FETCHED_FEEDS):
            posts = [
                Post(f"{row['title']} ({batch})", row["text"], slug=str(number), teaser=number % 2)
                for number, row in itertools.islice(articles, FETCHED_ITEMS)
            ]
            outlines += f'<outline xmlUrl="{web.feed(f"Outlet {batch}-{feed}", posts)}"/>'
        yield f"<opml><body>{outlines}</body></opml>".encode()


@asynccontextmanager
async def service(home, *servers):
    settings = {"home": home, "allow_private_hosts": 1}
    settings["owners"] = ",".join(f"{server.name}:{OWNER}" for server in servers)
    for server in servers:
        settings |= server.settings
    named = {f"DAYBRIEF_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-c", SERVICE, "run"]
    with subprocess.Popen(command, env=os.environ | named, stdout=subprocess.DEVNULL) as process:
        try:
            for server in servers:
                await server.connected()
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


async def at_rest(process):
    while await asyncio.to_thread(process.cpu_percent, 1) > 10:
        pass


@asynccontextmanager
async def fetching(importer, lists):
    async def import_one_after_another():
        for listed in lists:
            await importer.upload("feeds.opml", listed, answered=None)
            await until(importer.unread, "the import", patience=600)

    importing = asyncio.create_task(import_one_after_another())
    await asyncio.sleep(1)
    yield
    assert not importing.done(), importing.exception()
    importing.cancel()


async def timings(seat, asked):
    """Milliseconds."""
    questions = list(itertools.islice(asked, QUESTIONS))
    words = [sorted((c.word for c in read_question(q).concepts), key=len)[-2:] for q in questions]
    kinds = {
        "briefing": ["/brief"] * BRIEFINGS,
        "answer": [f"/ask {question}" for question in questions],
        "search": [f"/search {' '.join(pair)}" for pair in words if pair],
    }
    figures = {}
    for kind, lines in kinds.items():
        times = [await wait_for_reply(seat, line) for line in lines]
        figures[kind] = {"median": median(times), "worst": max(times)}
    others = {
        line.split()[0]: median([await wait_for_reply(seat, line) for _ in range(3)]) for line in OTHERS
    }
    return figures | {"other_medians": others}


async def wait_for_reply(seat, line):
    began = time.monotonic()
    if seat.server.name == "terminal":
        reply = await seat.command(line)
    else:
        await seat.command(line, answered=None)
        reply = await until(lambda: Screen(shown for shown in seat.unread() if not shown.silent), "the reply")
    took = time.monotonic() - began
    assert "Something went wrong" not in reply.text, line
    assert reply.urls or not line.startswith(("/brief", "/story", "/save", "/why", "/latest")), reply.text
    await asyncio.sleep(0.3 if line == "/brief" else 0.06)  # For later parts, and the platform's pace.
    return round(1000 * took)


async def crowd(server):
    """On the sample feeds. The stand-in shares the service's process, so its work is counted too."""
    web = Sites()
    with tempfile.TemporaryDirectory() as home, time_machine.travel(utc_now()) as clock:
        async with server, Running(Path(home), server) as bot:
            owner = server.private()
            await owner.command("/add " + " ".join(web.samples()))
            seats, due = [server.private(100 + n) for n in range(CHATS)], utc_now() + timedelta(minutes=5)
            await bot.enrol(seats, like=owner, due=due)
            clock.move_to(due)
            began, cpu = time.monotonic(), time.process_time()
            await until(lambda: all(seat.screen for seat in seats), "the briefings", patience=600)
            await bot.idle()
            result = {
                "chats_with_one_briefing": sum(sum(not m.silent for m in seat.screen) == 1 for seat in seats),
                "messages": sum(len(seat.screen) for seat in seats),
                "refused_for_flooding": server.floods,
                "seconds": round(time.monotonic() - began, 1),
                "cpu_seconds": round(time.process_time() - cpu, 1),
            }
    web.close()
    return result
