"""Messages that a platform will not take as they stand: too many bytes, no permission, or no reason given."""

from collections import Counter
from datetime import timedelta

import pytest

from bot.delivery import receipts
from bot.messages.message import Block, Button, File, Message, Span, Subject
from bot.messages.platform import Rejected
from storage.queries.messaging import chats, messages
from tests.bot.channels.test_delivery import HEADLINES, subscribe, told
from tests.support.running import Running
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.discord_channels import ATTACH_FILES, EMBED_LINKS, READ_HISTORY, SEND_MESSAGES
from tests.support.stand_ins.sites import Post


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("bot.delivery.outbox.LONGEST_WAIT_SECONDS", 0.05)


def day(web):
    return web.feed("Courier", [Post(title, slug=f"{n}{'x' * 300}") for n, title in enumerate(HEADLINES)])


def queue(bot, seat, *parts):
    with bot.app.db.write() as session:
        receipts.queue(session, chats.at(session, seat.server.name, seat.address).id, parts, {})


def tries(bot, seat):
    with bot.app.db.read() as session:
        rows = messages.unsent(session, chats.at(session, seat.server.name, seat.address).id)
        return max((row.attempts for row in rows), default=0)


async def test_a_queued_part_of_too_many_bytes_is_split_in_its_place(home):
    stories = [Block([[Span(f"第{n}条" + "港口今天重新开放。" * 60)]], subject=Subject(n)) for n in range(10)]
    async with Discord() as server, Running(home, server) as bot:
        await (seat := server.private()).command("/help")
        seat.place.shown.clear()
        await server.go_down()
        queue(bot, seat, Message(stories), Message.of("Its last part"))  # 5,500 characters, 16,000 bytes
        queue(bot, seat, Message.of("The next message"))
        await server.come_back()
        await until(lambda: "next message" in seat.screen.text or server.violations)
        texts = [*(story.text() for story in stories), "Its last part", "The next message"]
        assert "\n\n".join(shown.text for shown in seat.screen) == "\n\n".join(texts)
        assert [shown.silent for shown in seat.screen] == [False, True, True, False]


@pytest.mark.parametrize("known", [True, False])
async def test_without_embed_links_a_briefing_is_plain_text(clock, home, web, known):
    async with Discord() as server, Running(home, server):
        await subscribe(seat := server.group(), day(web))
        await seat.place.deny(EMBED_LINKS, tell=known)
        clock.shift(timedelta(hours=2))
        await seat.wait()
        assert told(seat) == Counter(HEADLINES)
        assert seat.screen.text.count(seat.screen[0].text.splitlines()[0]) == 1, "One heading"


async def test_a_missing_permission_neither_loses_a_reply_nor_pauses_the_chat(discord):
    seat = discord.server.group()
    await discord.meet(seat)
    await seat.place.deny(READ_HISTORY | ATTACH_FILES)
    asked = await discord.hear(seat.say("Any news?", mention=True, answered=None))
    await discord.answer(asked, Message.of("None."))
    assert seat.screen.text == "None."
    with pytest.raises(Rejected, match="Attach Files"):
        await discord.answer(asked, Message.of("Yours", file=File("feeds.opml", b"<opml/>")))


async def test_a_channel_that_lets_the_bot_back_is_resumed(discord):
    await discord.meet(seat := discord.server.group())
    for denied in (EMBED_LINKS, SEND_MESSAGES, 0):
        await seat.place.deny(denied)
        await discord.hear(seat.command("/help", answered=None))  # The change has then been read.
    await until(lambda: discord.receiver.changes, patience=20)
    assert discord.receiver.changes == [("returned", seat.address)]


async def test_a_personal_reply_stays_personal_after_a_restart(discord):
    seat = discord.server.group()
    asked = await discord.hear(seat.command("/latest", answered=None))
    await discord.start()
    reply = Message.of("For you", personal=True, buttons=[[Button("More", "latest 2")]])
    await discord.answer(asked, reply)
    direct = discord.server.private()
    assert (seat.screen.text, direct.screen.text, direct.screen.labels) == (
        "",
        "User 42: /latest\nFor you",
        [],
    )
    await direct.block()
    with pytest.raises(Rejected):
        await discord.answer(asked, reply)
    assert not seat.screen


async def test_a_message_that_keeps_failing_lets_the_next_pass(home, server):
    async with Running(home, server) as bot:
        await (seat := server.private()).command("/help")
        server.fail("error", times=1_000, holding="Cursed")
        queue(bot, seat, Message.of("Cursed"))
        queue(bot, seat, Message.of("Harmless"))
        await until(lambda: "Harmless" in seat.screen.text, "the second message", patience=20)
        await seat.wait("could not be delivered")


async def test_a_story_that_keeps_failing_costs_only_itself_and_stays_eligible(clock, home, web, server):
    async with Running(home, server) as bot:
        await subscribe(seat := server.private(), day(web))
        server.fail("error", times=1_000, holding=HEADLINES[2])
        clock.shift(timedelta(hours=2))
        await until(lambda: tries(bot, seat) > 3)
        clock.shift(timedelta(minutes=11))
        await seat.wait("could not be delivered")
        assert told(seat) == Counter(HEADLINES) - Counter([HEADLINES[2]])
        server.recover()
        await seat.command("/brief")
        assert told(seat) == Counter(HEADLINES)


async def test_hours_of_server_errors_lose_nothing(clock, home, web, server):
    async with Running(home, server) as bot:
        await subscribe(seat := server.private(), day(web))
        server.fail("error", times=100_000)
        clock.shift(timedelta(hours=2))
        await until(lambda: tries(bot, seat) > 3)
        clock.shift(timedelta(hours=5))
        await until(lambda: tries(bot, seat) > 12)
        queue(bot, seat, Message.of("A later message"))
        await until(lambda: tries(bot, seat) > 20)
        server.recover()
        await bot.caught_up()
        assert told(seat) == Counter(HEADLINES)
        assert "A later message" in seat.screen.text and "could not be delivered" not in seat.screen.text


async def test_telegram_admins_are_known_to_a_bot_that_is_no_admin(telegram):
    admin = telegram.server.group()
    people = [admin, admin.member(7, admin=True), admin.member(8)]
    found = [await telegram.adapter.is_admin(admin.address, seat.identity, {}) for seat in people]
    assert found == [True, True, False]
