"""A new user's week, and coming back after a break."""

import asyncio
from datetime import UTC, datetime

import pytest

from bot.conversation import progress
from tests.bot.conversation.news import number_of, opml, told
from tests.support.reader import BANK, BATTERY, CHARIOT, CUP, FERRY, FIRE, HACK, PROBE, STRIKE
from tests.support.stand_ins.anthropic import KEY, Messages
from tests.support.stand_ins.chat_server import until

FEEDS = 200


@pytest.fixture
def model():
    api = Messages()
    yield api
    api.close()


async def test_a_week(world, me, web, clock, model, monkeypatch):
    is_terminal = me.server is world.terminal

    async def morning(day, hour, *events):
        """Publishes them in the night, and returns that day's briefing."""
        await world.bot.stop()
        clock.move_to(datetime(2027, 3, day, hour, tzinfo=UTC))
        web.feed("Outlet 0", [event.report() for event in events])
        await world.bot.start()
        await until(lambda: world.bot.service.polled_at, "the feeds to be read")
        return await (me.command("/brief") if is_terminal else me.wait("Daybrief ·"))

    posts = [[BANK.report()], [FERRY.report()], [FERRY.retold()], [CUP.report()]]
    urls = [web.feed(f"Outlet {n}", posts[n] if n < len(posts) else []) for n in range(FEEDS - 1)]
    await me.command("/start")
    await me.press("English")
    await me.say("London")
    first = await me.upload("feeds.opml", opml(*urls, f"{web.base}/gone.xml"))
    assert told(first) == {BANK, FERRY, CUP} and str(FEEDS) in first.text and "404" in first.text
    assert "212" in (await me.reply("How many passengers were on the ferry?", to=first)).text
    await me.command(f"/split {number_of(FERRY, first)} 2")
    assert "1 report " in (await me.command(f"/story {number_of(FERRY, first)}")).text
    await me.command("/mute hackers")

    assert told(await morning(2, 8, BANK, BATTERY, HACK)) == {BATTERY}
    await me.command("/settings 6am")
    world.bot.settings |= {"cloud_url": model.url, "cloud_api_key": KEY}
    assert told(await morning(3, 6, BATTERY, STRIKE)) == {STRIKE}

    monkeypatch.setattr(progress, "LINE_AFTER", 0.05)
    monkeypatch.setattr(progress, "REFRESH_SECONDS", 0.2)
    model.gate.clear()
    asking = asyncio.create_task(me.say("How many schools did the teachers' strike close?"))
    if not is_terminal:
        await until(lambda: "Writing the answer" in me.progress, "progress")
    model.gate.set()
    assert "140 schools" in (await asking).text
    assert model.of("answer") and (is_terminal or not me.progress)

    model.failure = "bad_key"
    for day, event, question, fact in [
        (4, FIRE, "How many aircraft dropped water at Cinder Ridge?", "Six aircraft"),
        (8, CHARIOT, "Who dated the Tessaly chariot?", "Okonjo"),
    ]:
        assert told(await morning(day, 6, event)) == {event}
        assert fact in (await me.command(f"/ask {question}")).text
    if not is_terminal:
        await world.bot.caught_up()
        assert me.screen.text.count("was refused") == 1
    assert "was refused" in (await me.command("/status")).text


async def test_a_pause_or_a_block_is_followed_by_one_catch_up(world, platform, web, clock):
    paused, blocked, idle = platform.private(), platform.group(), platform.group()
    posts = [BANK.report()]
    for seat in (paused, blocked):
        await seat.command("/settings zone UTC")
        await seat.command(f"/add {web.feed('Wire', posts)}")
        await seat.command("/brief")
    await idle.command("/status")
    await paused.command("/settings pause")
    await blocked.block()

    async def pass_to(day, hour):
        clock.move_to(datetime(2027, 3, day, hour, tzinfo=UTC))
        await world.bot.caught_up()

    for day, event in [(2, FERRY), (4, FIRE), (6, PROBE)]:
        clock.move_to(datetime(2027, 3, day, 7, tzinfo=UTC))
        posts.append(event.report())
        web.feed("Wire", posts)
        await pass_to(day, 9)
    await blocked.unblock()
    await blocked.command("/status")
    await paused.command("/settings resume")
    await pass_to(6, 12)
    assert not (paused.unread() or blocked.unread())

    await pass_to(7, 8)
    for seat in (paused, blocked):
        [catch_up] = briefing = await seat.wait()
        assert told(briefing) == {FERRY, FIRE, PROBE} and "Catching up" in catch_up.text
    assert not idle.unread(), "A chat with no feeds is not reminded of that every day"
