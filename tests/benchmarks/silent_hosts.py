"""How soon healthy feeds reach stories, among hosts that never answer or that refuse. It needs no data."""

import asyncio
import random
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from sqlmodel import func, select

from bot.conversation import access
from config.settings_file import load_settings
from pipeline.app import App
from pipeline.ingest.subscribe import add
from pipeline.sources.feed_address import FeedAddress
from storage.queries.messaging import chats
from storage.tables.articles import Article, Stage
from tests.support.processes import Process
from tests.support.stand_ins.origin import DeadHost, item, rss

LONGEST_SECONDS = 300
SETTINGS = {"allow_private_hosts": 1, "reranker_model": "off"}


def run(data: Path | None = None, feeds: int = 2000) -> dict:
    healthy, mixed = (asyncio.run(seconds_to_stories(feeds, bad)) for bad in (False, True))
    return {"all_healthy": healthy, "mixed": mixed, "ratio": mixed / healthy}


async def seconds_to_stories(feeds, some_are_bad):
    """From the program's start until 95% of the healthy feeds are in stories. Each has a port to itself."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        urls, healthy = [], 0
        for number in range(feeds):
            if some_are_bad and number % 5 == 0:
                urls.append(stack.enter_context(closing(DeadHost(refuses=number % 10 == 0))).base)
                continue
            server = stack.enter_context(closing(await _serve(_feed(number))))
            urls.append(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
            healthy += 1
        app = stack.enter_context(App(load_settings(home)))
        access.ensure_terminal(app.db)
        with app.db.write() as session:
            add(session, chats.TERMINAL_ID, [FeedAddress.typed(f"{url}/feed") for url in urls])
        began = time.monotonic()
        stack.callback(Process("fetch", home, **SETTINGS).kill)
        while _in_stories(app) < 0.95 * healthy:
            assert time.monotonic() - began < LONGEST_SECONDS, f"{_in_stories(app)} of {healthy} arrived"
            await asyncio.sleep(0.25)
        return time.monotonic() - began


def _in_stories(app):
    with app.db.read() as session:
        return session.exec(select(func.count()).where(Article.stage == Stage.READY)).one()


def _feed(number):
    """One item of made-up words, with no link and so no page."""
    chance = random.Random(number)
    words = ["".join(chance.choices("abdegiklmnoprstu", k=6)) for _ in range(24)]
    return rss(item(" ".join(words[:6]), text=" ".join(words[6:]) + ".")).encode()


async def _serve(body):
    async def answer(reader, writer):
        with closing(writer):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    return await asyncio.start_server(answer, "127.0.0.1", 0)
