"""Scheduled briefings through the real service, while the platforms fail."""

import asyncio
import os
import re
import sys
from collections import Counter
from datetime import timedelta

from pipeline.app import App
from storage.queries.messaging import chats, notices
from storage.tables.row import utc_now
from tests.support.running import Running
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.sites import Post
from tests.support.stand_ins.telegram import Telegram

HEADLINES = [
    "Skerrow bridge opens to traffic",
    "Glowing squid found in a deep trench",
    "Nurses call off their strike",
    "Bank cuts interest rate",
    "Fire destroys a grain warehouse",
    "Violinist wins the Marigold prize",
]


def long_day(web):
    """Addresses so long that six stories take several messages on either platform."""
    return web.feed("Courier", [Post(title, slug=f"{n}{'x' * 1900}") for n, title in enumerate(HEADLINES)])


def told(seat):
    return Counter(link.text for link in seat.screen.links if link.text in HEADLINES)


async def subscribe(seat, feed):
    await seat.command("/settings zone UTC")
    await seat.command(f"/add {feed}")
    seat.place.shown.clear()


async def delivered(bot, seat):
    await until(lambda: len(told(seat)) == len(HEADLINES), "the whole briefing")
    await bot.idle()


async def test_a_refused_part_is_sent_again_in_order(clock, home, web, server):
    async with Running(home, server) as bot:
        await subscribe(seat := server.private(), long_day(web))
        server.fail("flood")
        server.fail("error", after=1)
        clock.shift(timedelta(hours=2))
        await delivered(bot, seat)
        assert re.findall(r"^(\d)\. ", seat.screen.text, re.MULTILINE) == list("123456")
        assert [shown.silent for shown in seat.screen] == [False] + [True] * (len(seat.screen) - 1)
        assert len(seat.screen) > 1


async def test_a_half_sent_briefing_goes_on_after_a_restart(clock, home, web, server):
    async with Running(home, server) as bot:
        await subscribe(seat := server.private(), long_day(web))
        server.fail("error", after=1, times=1_000)
        clock.shift(timedelta(hours=2))
        await until(lambda: seat.screen, "the first part")
        await bot.stop()
        assert 0 < len(told(seat)) < len(HEADLINES)
        server.recover()
        await bot.start()
        await delivered(bot, seat)
        assert told(seat) == Counter(HEADLINES)


async def test_an_unknown_outcome_repeats_one_part_on_telegram_and_none_on_discord(clock, home, web, server):
    async with Running(home, server) as bot:
        await subscribe(seat := server.private(), long_day(web))
        server.fail("lost")
        clock.shift(timedelta(hours=2))
        await delivered(bot, seat)
        texts = [shown.text for shown in seat.screen]
        assert len(texts) - len(set(texts)) == {"telegram": 1, "discord": 0}[server.name]
        again = await seat.command("/brief")
        assert not [title for title in HEADLINES if title in again.text]


async def test_a_chat_that_blocks_the_bot_is_paused_and_loses_nothing(clock, home, web, server):
    async with Running(home, server) as bot:
        blocked, other = server.private(), server.group()
        for seat in (blocked, other):
            await subscribe(seat, long_day(web))
        await blocked.block(tell=False)
        clock.shift(timedelta(hours=2))
        await delivered(bot, other)
        await until(lambda: standing(bot, blocked) == "gone", "the chat to be paused")
        await blocked.unblock()
        await blocked.command("/brief")
        assert (told(blocked), standing(bot, blocked)) == (Counter(HEADLINES), "active")


def standing(bot, seat):
    with bot.app.db.read() as session:
        return chats.at(session, seat.server.name, seat.address).standing


async def test_a_notice_outlasts_a_long_downtime(clock, home, server):
    async with Running(home, server) as bot:
        await (owner := server.private()).command("/help")
        await bot.stop()
        with App(bot.app.settings) as app, app.db.write() as session:
            notices.post(session, "chats.undelivered", once="", chat="7")
        clock.shift(timedelta(days=3))
        await bot.start()
        await owner.wait("could not be delivered")


async def test_a_command_that_comes_while_the_bot_connects_is_answered(home, server, monkeypatch):
    async def log_in_slowly(platform):
        await platform.start()
        await seat.command("/help", answered=None)
        await until(lambda: server.heard, "the command to be stored")
        await asyncio.wait(bot.service._inbox._tasks, timeout=1)  # Time enough to answer too early.

    monkeypatch.setattr("bot.service.service.log_in", log_in_slowly)
    seat, bot = server.private(), Running(home, server)
    async with bot:
        await seat.wait("/brief")


async def test_one_stuck_chat_or_platform_holds_up_no_other(clock, home, web):
    async with Telegram() as telegram, Discord() as discord, Running(home, telegram, discord) as bot:
        cut_off, stuck, free = telegram.private(), discord.private(), discord.group()
        for seat in (cut_off, stuck, free):
            await subscribe(seat, long_day(web))
        await telegram.go_down()
        discord.fail("error", times=1_000, seat=stuck)
        clock.shift(timedelta(hours=2))
        await until(lambda: len(told(free)) == len(HEADLINES), "the free chat's briefing")
        assert not (cut_off.screen or stuck.screen)
        await telegram.come_back()
        discord.recover()
        await delivered(bot, cut_off)
        assert told(cut_off) == told(stuck) == told(free) == Counter(HEADLINES)


async def test_two_hundred_chats_due_in_one_minute_get_one_briefing_each(clock, home, web):
    async with Telegram() as telegram, Discord() as discord, Running(home, telegram, discord) as bot:
        seats = [
            server.private(100 + n)
            for server, count in [(telegram, 150), (discord, 50)]
            for n in range(count)
        ]
        await telegram.private().command(f"/add {web.feed('Courier', [Post(title) for title in HEADLINES])}")
        due = utc_now() + timedelta(hours=1)
        await bot.enrol(seats, like=telegram.private(), due=due)
        for server in (telegram, discord):
            server.fail("flood", after=20, times=3)
            server.fail("error", after=30, times=3)
        clock.move_to(due)
        await until(lambda: all(seat.screen for seat in seats), "200 briefings", patience=300)
        await bot.idle()
        await bot.restart()
        await bot.caught_up()
        assert [len(seat.screen) for seat in seats] == [1] * 200
        assert all(told(seat) == Counter(HEADLINES) for seat in seats)
        assert telegram.floods == discord.floods == 0


async def test_a_command_that_has_arrived_survives_a_kill(home, server):
    asked, released = asyncio.Event(), asyncio.Event()

    async def slow_site(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        asked.set()
        await released.wait()
        writer.write(
            b'HTTP/1.0 200 OK\r\n\r\n<rss version="2.0"><channel><title>Slow Times</title></channel></rss>'
        )
        writer.close()

    async def run():
        settings = server.settings | {"owners": f"{server.name}:42", "reranker_model": "off"}
        environment = os.environ | {f"DAYBRIEF_{name.upper()}": value for name, value in settings.items()}
        command = [sys.executable, "-c", "from bot.cli.main import main; main()", "run"]
        return await asyncio.create_subprocess_exec(*command, env=environment)

    async with await asyncio.start_server(slow_site, "127.0.0.1", 0) as site:
        seat, process = server.private(), await run()
        try:
            await server.connected()
            # No slash command, whose 3 seconds a process that is still starting may miss on a slow machine.
            await seat.say(f"／add http://127.0.0.1:{site.sockets[0].getsockname()[1]}/feed", answered=None)
            await until(asked.is_set, "the site to be asked")
            await until(lambda: not getattr(server, "updates", None), "Telegram to forget the update")
            process.kill()
            await process.wait()
            released.set()
            process = await run()
            assert len(await seat.wait("Slow Times")) == 1
        finally:
            process.kill()
            await process.wait()
