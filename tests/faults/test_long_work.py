import threading

from bot.duties import BRIEFINGS_AT_ONCE
from storage.tables.chats import Chat
from tests.stand_ins.chat_server import until
from tests.stand_ins.running import Running
from tests.stand_ins.telegram import Telegram


async def test_a_command_is_answered_while_every_duty_is_stuck(home, monkeypatch):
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
            for work in ("poll_due", "index_idle", "scheduled.rehearse", "rounds.send_due"):
                monkeypatch.setattr(f"bot.duties.{work}", stick)
            monkeypatch.setattr("bot.duties.rounds.due_chats", lambda _: due)
            await until(lambda: len(stuck) == 3 + BRIEFINGS_AT_ONCE, "every duty to stick")
            assert "/brief" in (await owner.command("/help")).text
        finally:
            freed.set()
