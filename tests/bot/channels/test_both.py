"""What every adapter owes the service."""

import asyncio
import logging
from importlib import import_module

import pytest

from bot.conversation.progress import MARK
from bot.messages.incoming import MAX_UPLOAD_BYTES
from bot.messages.message import Block, Button, File, Message, Span
from bot.messages.platform import ChatGone, OutcomeUnknown, TryLater
from bot.service.login import log_in
from config.errors import DaybriefError

NEWS = Message(
    [
        Block(
            [[Span("Rates fell by a quarter point.")]],
            [Span("1. "), Span("Bank cuts", "https://n.example/1")],
        )
    ],
    [[Button("Open", "story s1")]],
    askable=True,
)


async def test_a_command_names_its_chat_and_person(wire):
    alone, group = wire.server.private(7, language="zh"), wire.server.group().member(8)
    first = await wire.hear(alone.command("/settings 7点半", answered=None))
    second = await wire.hear(group.command("/settings 7am", answered=None))
    assert (first.text, first.place.private, first.sender.person) == ("/settings 7点半", True, alone.identity)
    assert first.sender.language.startswith("zh")
    assert (second.text, second.place.private, second.sender.person) == (
        "/settings 7am",
        False,
        group.identity,
    )
    assert "Newsroom" in second.place.title and first.key != second.key


async def test_a_reply_to_a_commands_answer_is_heard_in_a_group(wire):
    seat = wire.server.group()
    sent = await wire.answer(await wire.hear(seat.command("/help", answered=None)), NEWS)
    reply = await wire.hear(seat.reply("Why?", quote="a quarter point", answered=None))
    assert reply.reply_to == sent.id
    assert (reply.quote, reply.text) in [("a quarter point", "Why?"), ("", "> a quarter point\nWhy?")]


async def test_a_groups_own_talk_is_not_heard(wire):
    seat = wire.server.group()
    await seat.say("Lunch, anyone?", answered=None)
    assert (await wire.hear(seat.command("/help", answered=None))).text == "/help"


async def test_text_copied_from_the_bot_comes_back_as_the_feed_wrote_it(wire):
    seat = wire.server.private()
    await wire.send(Message.of("Ask @everyone about /start"), await wire.meet(seat))
    assert (await wire.hear(seat.say(seat.screen.text, answered=None))).text == "Ask @everyone about /start"


async def test_an_address_can_be_copied_from_a_message(wire):
    seat = wire.server.private()
    await wire.send(Message.of("Open https://n.example/bot?start=1f now"), await wire.meet(seat))
    assert "https://n.example/bot?start=1f" in seat.screen.text


async def test_only_the_first_part_rings_and_no_link_is_previewed(wire):
    seat = wire.server.private()
    address = await wire.meet(seat)
    await wire.send(NEWS, address)
    await wire.send(Message.of("See https://n.example/more"), address, part=1)
    assert [(shown.silent, shown.previews) for shown in seat.screen] == [(False, False), (True, False)]


async def test_a_button_outlives_a_restart_and_its_reply_can_replace_the_message(wire):
    seat = wire.server.group()
    sent = await wire.send(NEWS, await wire.meet(seat))
    await wire.start()
    await seat.press("Open", answered=None)
    while not (press := await wire.hear()).pressed:
        pass  # Telegram delivers again what it had no time to confirm.
    assert (press.text, press.reply_to) == ("/story s1", sent.id)
    for _ in range(2):  # The second changes nothing, which Telegram calls an error.
        assert (await wire.answer(press, Message.of("Page 2", replaces=True))).id == sent.id
    assert (seat.screen.text, seat.screen.buttons, seat.screen.links) == ("Page 2", [], [])


async def test_a_replacement_for_a_deleted_message_is_sent_anew(wire):
    seat = wire.server.private()
    await wire.send(NEWS, await wire.meet(seat))
    press = await wire.hear(seat.press("Open", answered=None))
    seat.place.shown.clear()
    await wire.answer(press, Message.of("Page 2", replaces=True))
    assert seat.screen.text == "Page 2"


async def test_files_go_both_ways(wire):
    seat = wire.server.private()
    upload = await wire.hear(seat.upload("订阅.opml", b"<opml/>", answered=None))
    assert upload.uploads == [File("订阅.opml", b"<opml/>")]
    await wire.answer(upload, Message.of("Your feeds", file=File("feeds.opml", b"<opml></opml>")))
    assert (seat.screen.text, seat.screen.file) == ("Your feeds", ("feeds.opml", b"<opml></opml>"))


async def test_an_oversize_upload_and_a_strangers_are_not_downloaded(wire):
    seat = wire.server.private()
    big = await wire.hear(seat.upload("film.mp4", bytes(MAX_UPLOAD_BYTES + 1), answered=None))
    wire.receiver.open = False
    strange = await wire.hear(seat.upload("feeds.opml", b"<opml/>", answered=None))
    assert (big.uploads, big.trouble) == ([], "platforms.upload_too_big")
    assert (strange.uploads, strange.trouble) == ([], "")


async def test_admins_are_told_from_members(wire):
    admin = wire.server.group()
    for seat, expected in [(admin, True), (admin.member(8), False), (admin.member(9, admin=True), True)]:
        heard = await wire.hear(seat.command("/help", answered=None))
        for origin in (heard.origin, {}):
            assert await wire.adapter.is_admin(heard.place.address, seat.identity, origin) is expected
    assert not await wire.adapter.is_admin(heard.place.address, "terminal:owner", {})


@pytest.mark.parametrize("words", ["Why?", "/ask Why?"])
async def test_progress_is_one_silent_line_that_leaves_nothing_behind(wire, words):
    seat = wire.server.private()
    incoming = await wire.hear(seat.say(words, answered=None))
    progress_indicator = wire.adapter.progress_indicator(incoming)
    await progress_indicator.typing()
    assert seat.place.typing or seat.thinking
    for line in (f"{MARK} Polling 1/9", f"{MARK} Polling 8/9"):
        await progress_indicator.show(line)
        assert seat.progress == line
    assert all(shown.silent or shown.only_for for shown in seat.place.shown.values())
    await progress_indicator.clear()
    await wire.answer(incoming, NEWS)
    assert (seat.progress, len(seat.screen)) == ("", 1)


async def test_each_failure_has_its_meaning(wire):
    seat = wire.server.private()
    address = await wire.meet(seat)
    wire.server.fail("error")
    with pytest.raises(TryLater):
        await wire.send(NEWS, address)
    await seat.block()
    with pytest.raises(ChatGone):
        await wire.send(NEWS, address)
    await seat.unblock()
    assert not seat.screen
    wire.server.fail("lost")
    with pytest.raises(OutcomeUnknown):
        await wire.send(NEWS, address)
    assert len(seat.screen) == 1


async def test_a_send_that_is_never_acknowledged_has_an_unknown_outcome(wire, monkeypatch):
    monkeypatch.setattr("bot.channels.telegram.adapter.ANSWER_SECONDS", 1)
    monkeypatch.setattr("bot.channels.discord.sender.ANSWER_SECONDS", 1)
    try:
        await wire.start()
    except TryLater:  # Logging in has that one second too.
        await log_in(wire.adapter)
    address = await wire.meet(wire.server.private())
    wire.server.fail("hang")
    with pytest.raises(OutcomeUnknown):
        await wire.send(NEWS, address)


async def test_an_outage_delays_sends_and_loses_no_message(wire):
    seat = wire.server.private()
    address = await wire.meet(seat)
    await wire.server.go_down()
    await asyncio.sleep(0.1)
    with pytest.raises(TryLater):
        await wire.send(NEWS, address)
    await seat.say("Anyone there?", answered=None)
    await wire.server.come_back()
    while (await wire.hear()).text != "Anyone there?":
        pass
    await wire.send(NEWS, address)
    assert len(seat.screen) == 1


async def test_a_start_during_an_outage_can_be_tried_again(wire):
    await wire.stop()
    await wire.server.go_down()
    with pytest.raises(TryLater):
        await wire.start()
    with pytest.raises(DaybriefError, match="Cannot reach"):
        await import_module(type(wire.adapter).__module__).check_token(wire.settings())
    await wire.server.come_back()
    await wire.adapter.start()
    assert await wire.meet(wire.server.private())


async def test_a_burst_to_many_chats_stays_under_the_overall_limit(wire):
    seats = [wire.server.private(100 + number) for number in range(60)]
    addresses = [(await wire.hear(seat.say("Hello", answered=None))).place.address for seat in seats]
    await asyncio.gather(*(wire.send(Message.of("News"), address) for address in addresses))
    assert [seat.screen.text for seat in seats] == ["News"] * 60
    assert wire.server.floods == 0


@pytest.mark.parametrize("wrong", ["7000001:wrong-secret", "wrong.secret", "wrong secret 密"])
async def test_a_bad_token_is_explained_and_not_repeated(wire, wrong, caplog):
    with pytest.raises(DaybriefError, match="does not accept the token") as caught:
        await wire.start(**{f"{wire.server.name}_token": wrong})
    assert wrong not in str(caught.getrepr(style="native")) + caplog.text


async def test_no_token_reaches_the_log(wire, caplog):
    caplog.set_level(logging.DEBUG)
    name = await import_module(type(wire.adapter).__module__).check_token(wire.settings())
    await wire.start()
    seat = wire.server.private()
    await wire.answer(await wire.hear(seat.command("/help", answered=None)), NEWS)
    await wire.hear(seat.upload("feeds.opml", b"<opml/>", answered=None))
    assert "daybrief" in name.lower()
    assert wire.server.token[-20:] not in caplog.text
    assert "interaction-token" not in caplog.text
