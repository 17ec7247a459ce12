import errno
import threading

import pytest

from bot.service.jobs import BRIEFINGS_AT_ONCE
from storage.tables.chats import Chat
from storage.tables.row import utc_now
from tests.support.running import Running
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.sites import Post
from tests.support.stand_ins.telegram import Telegram


async def test_a_command_is_answered_while_every_job_is_stuck(home, monkeypatch):
    stuck, freed = [], threading.Event()

    def stick(*_, **__):
        stuck.append(threading.current_thread())
        freed.wait()

    due = [Chat(id=100 + number) for number in range(BRIEFINGS_AT_ONCE)]
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    async with Telegram() as server, Running(home, server) as bot:
        owner = server.private()
        await owner.command("/help")
        await until(lambda: bot.service.polled_at, "a round of polling")
        try:
            monkeypatch.setattr(bot.app.ingester, "poll_due", stick)
            monkeypatch.setattr(bot.app.indexes, "fill", stick)
            for work in ("scheduled.rehearse", "due_messages.send_due"):
                monkeypatch.setattr(f"bot.service.jobs.{work}", stick)
            monkeypatch.setattr("bot.service.jobs.due_messages.due_chats", lambda *_: due)
            await until(lambda: len(stuck) == 3 + BRIEFINGS_AT_ONCE, "every job to stick")
            assert "/brief" in (await owner.command("/help")).text
        finally:
            freed.set()


@pytest.mark.parametrize("recovers", [True, False])
async def test_a_briefing_waits_for_failed_polling_but_not_for_ever(home, web, monkeypatch, recovers):
    failures, post = [], Post("The harbour ferry returns")

    def fail(_app):
        failures.append(error := OSError(errno.ENOSPC, "No space left on device"))
        raise error

    async def more_rounds_fail():
        before = len(failures)
        await until(lambda: len(failures) > before + 2, "rounds to fail")

    async with Telegram() as server, Running(home, server) as bot:
        reader = server.private(100)
        await server.private().command(f"/add {web.feed('Courier', [post])}")
        with monkeypatch.context() as patch:
            patch.setattr("pipeline.ingest.ingester.Ingester.poll_due", fail)
            await more_rounds_fail()
            await bot.enrol([reader], like=server.private(), due=utc_now())
            await more_rounds_fail()
            assert not reader.screen
            if not recovers:
                patch.setattr("bot.service.jobs.LONGEST_WAIT_FOR_RECOVERY_SECONDS", 0)
                await until(lambda: reader.screen, "a briefing of what is stored")
        await until(lambda: post.title in reader.screen.text, "the briefing")
