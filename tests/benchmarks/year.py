"""CPU seconds of every reading command, on a small home and on one with a year's archive.

`large_home.py` says what in the homes is synthetic. Telegram and Discord are stand-ins that talk to a real
`daybrief run`, whose CPU time and memory are counted. The command line runs with no service, so each of its
commands starts Python and loads its own models. Every command runs once, so none finds its own work cached.
"""

import asyncio
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from sqlalchemy import text

from bot.commands import membership
from bot.messages.incoming import Place, Sender
from config.settings import Settings
from pipeline.app import App
from pipeline.ingest.subscribe import copy_feeds
from pipeline.progress import no_progress
from storage.queries.messaging import chats
from tests.benchmarks import large_home
from tests.benchmarks.platforms import service
from tests.support.stand_ins import specs
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.telegram import Telegram

WARM_UP = ("/ask Who resigned?", "/ask 谁获得了冠军？", "/ask any sports news?", "/latest --page 3")
COMMANDS = (
    *("/brief", "/latest", "/latest --page 20", "/story 1", "/recap", "/why 3", "/read 1"),
    *("/search trump", "/search 中国", '/search "white house"'),
    *("/ask Who won the election?", "/ask 杭州亚运会什么时候开幕？", "/ask What did Biden say yesterday?"),
    "/ask Who repaired the lighthouse on Tristan da Cunha?",  # It has no answer, so every scope is tried.
    *("/ask anything on AI today?", "/ask what's the news this week?", "/ask timeline of story 1"),
    *("/feeds", "/status", "/settings", "/help", "/export", "/save 2", "/like 1", "/votes"),
    "/brief --dry-run",  # The next ten stories, now weighed by votes.
)
AT_THE_COMMAND_LINE = (
    *("brief --dry-run", "latest", "recap", "search trump", "ask Who won the election?"),
    *("feeds", "status", "votes"),
)


def run(data: Path) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        with App(Settings(home=small)) as app:
            large_home.ingest(app, data)
            app.reranker.fetch(lambda: False)
        shutil.copytree(small, large)
        with App(Settings(home=small)) as app:
            app.passage_index.fill(no_progress, lambda: False)
        with App(Settings(home=large)) as app:
            large_home.multiply(app)
        return {home.name: measure(home) for home in (small, large)}


def measure(home):
    figures = {"command line": {line: at_the_command_line(home, line) for line in AT_THE_COMMAND_LINE}}
    with mock.patch.object(specs, "load", lambda _: None):
        return figures | {kind.name: asyncio.run(on_platform(home, kind())) for kind in (Telegram, Discord)}


def at_the_command_line(home, line):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-c", "from bot.cli.main import main; main()", *line.split()]
    subprocess.run(command, env=os.environ | {"DAYBRIEF_HOME": str(home)}, capture_output=True, check=True)
    return round(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, 2)


async def on_platform(home, server):
    async with server:
        enrol(home, seat := server.private())
        async with service(home, server) as process:
            for line in WARM_UP:
                await cpu_seconds(process, seat, line)
            figures = {line: await cpu_seconds(process, seat, line) for line in COMMANDS}
            return figures | {"memory_mb": round(process.memory_info().rss / 1e6)}


def enrol(home, seat):
    """The chat gets the terminal's feeds and its past."""
    with App(Settings(home=home)) as app:
        with app.db.write() as session:
            source = chats.terminal(session)
            place = Place(seat.server.name, seat.address, private=True)
            chat = membership.let_in(session, place, Sender(seat.identity))
        copy_feeds(app.db, source, chat)
        large_home.give_past(app, chat.id)
        with app.db.write() as session:
            # No briefing may fall due meanwhile.
            session.connection().execute(text("UPDATE chat SET next_brief_at = NULL"))


async def cpu_seconds(process, seat, line):
    """Until the reply has come and the service is quiet again."""
    used = began = sum(process.cpu_times()[:2])
    await seat.command(line, answered=None)
    reply = await until(
        lambda: [s for s in seat.unread() if not s.silent], f"a reply to {line}", patience=300
    )
    assert "Something went wrong" not in reply[0].text, line
    while (now := sum(process.cpu_times()[:2])) > used:
        used = now
        await asyncio.sleep(0.3)
    return round(used - began, 2)


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1])), ensure_ascii=False))
