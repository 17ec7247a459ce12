"""What is Telegram's own, at the adapter."""

import asyncio
from contextlib import suppress

import pytest

from bot.commands.catalogue import chat_menu
from bot.messages.message import Block, Button, File, Message, Span
from bot.messages.platform import ChatGone, ChatMoved, TryLater
from config.errors import DaybriefError
from config.strings import say
from tests.support.stand_ins.chat_server import PATIENCE, until
from tests.support.stand_ins.telegram_chats import BOT

NEWS = Message([Block([[Span("Rates fell.")]], buttons=[Button("Open", "story s1")])])


async def test_the_menu_lists_every_command_in_both_languages(telegram):
    menus = telegram.server.menus
    for language, code in [("en", ""), ("zh", "zh")]:
        assert menus["default", code] == {each.name: say(language, each.help_key) for each in chat_menu()}
    assert "help" in menus["all_group_chats", "zh"]
    assert "start" in menus["all_chat_administrators", ""].keys() - menus["all_group_chats", ""].keys()


async def test_an_update_is_confirmed_only_once_it_is_stored(telegram):
    seat = telegram.server.private()
    telegram.receiver.failures = 1_000
    await seat.say("Why?", answered=None)
    await until(lambda: telegram.receiver.failures <= 998, "a second try")
    await telegram.stop()
    assert len(telegram.server.updates) == 1
    telegram.receiver.failures = 0
    await telegram.start()
    assert (await telegram.hear()).text == "Why?"
    await until(lambda: not telegram.server.updates, "the confirmation")


async def test_an_update_that_can_never_be_stored_holds_up_no_other(telegram):
    seat = telegram.server.private()
    telegram.receiver.failures, telegram.receiver.failure = 1, ValueError("Unreadable")
    await seat.say("First", answered=None)
    assert (await telegram.hear(seat.say("Second", answered=None))).text == "Second"


async def test_a_second_program_on_the_token_is_named(telegram, caplog):
    await telegram.server.connected()
    with suppress(Exception):
        await telegram.server.get_updates({})
    await until(lambda: "Another program" in caplog.text, "the complaint")
    assert await telegram.meet(telegram.server.private())


async def test_an_admin_bot_hears_only_what_is_meant_for_it(telegram):
    seat = telegram.server.group()
    seat.chat.members[BOT["id"]] = "administrator"
    for text in ["Lunch?", "/help@other_bot", "/roll 2d6", "Ask @daybrief_test_bots"]:
        await seat.say(text, answered=None)
    await seat.edit_last("/help")
    assert (await telegram.hear(seat.say("@Daybrief_Test_Bot为什么？", answered=None))).text == "为什么？"
    assert (await telegram.hear(seat.say("/status", answered=None))).text == "/status"


async def test_each_topic_is_a_chat_and_its_opening_is_no_reply(telegram):
    general = telegram.server.group(forum=True)
    topic = general.topic("Chips")
    general.chat.messages[topic.place.id]["from"] = BOT
    heard = await telegram.hear(topic.command("/help", answered=None))
    assert (heard.place.address, heard.reply_to) == (f"{general.chat.id}/{topic.place.id}", "")
    await telegram.answer(heard, Message.of("In the topic"))
    await telegram.send(Message.of("In General"), await telegram.meet(general))
    assert (topic.screen.text, general.screen.text) == ("In the topic", "In General")
    del general.chat.places[topic.place.id]
    with pytest.raises(ChatGone):
        await telegram.send(NEWS, heard.place.address)


async def test_a_reply_in_a_plain_supergroup_is_no_topic(telegram):
    seat = telegram.server.group()
    sent = await telegram.send(NEWS, address := await telegram.meet(seat))
    reply = await telegram.hear(seat.reply("Why?", answered=None))
    assert reply.place.address == address
    assert sent.url == f"https://t.me/c/{address.removeprefix('-100')}/{sent.id}"
    del seat.chat.messages[int(reply.origin["message"])]
    await telegram.answer(reply, Message.of("Because."))
    assert seat.screen[-1].text == "Because."


async def test_an_anonymous_admin_is_an_admin(telegram):
    seat = telegram.server.group()
    seat.anonymous = True
    heard = await telegram.hear(seat.command("/help", answered=None))
    assert await telegram.adapter.is_admin(heard.place.address, heard.sender.person, heard.origin)


async def test_an_upgrade_to_a_supergroup_is_learned_either_way(telegram):
    told, untold = telegram.server.group(kind="group"), telegram.server.group(kind="group")
    new = told.upgrade()
    await until(lambda: telegram.receiver.changes, "the news")
    assert set(telegram.receiver.changes) == {("moved", str(told.chat.id), str(new.chat.id))}
    new = untold.upgrade(tell=False)
    with pytest.raises(ChatMoved) as caught:
        await telegram.send(NEWS, str(untold.chat.id))
    assert caught.value.address == str(new.chat.id)


async def test_removal_and_muting_are_learned(telegram):
    removed, muted = telegram.server.group(), telegram.server.group()
    await removed.block()
    assert await until(lambda: telegram.receiver.changes) == [("left", str(removed.chat.id))]
    muted.chat.muted = True
    with pytest.raises(ChatGone):
        await telegram.send(NEWS, str(muted.chat.id))


async def test_a_flood_limit_says_how_long_to_wait(telegram):
    address = await telegram.meet(telegram.server.private())
    telegram.server.fail("flood")
    with pytest.raises(TryLater) as caught:
        await telegram.send(NEWS, address)
    assert caught.value.seconds == 1


async def test_a_long_message_slows_down_before_the_chats_limit(telegram):
    address = await telegram.meet(telegram.server.private())
    for part in range(6):
        await telegram.send(NEWS, address, part=part)
    assert telegram.server.floods == 0


async def test_a_channel_is_found_by_any_of_its_names_and_gets_no_buttons(telegram):
    channel, group = telegram.server.group(kind="channel"), telegram.server.group()
    channel.chat.username, id = "harbour_news", str(channel.chat.id)
    names = ["@harbour_news", "harbour_news", "https://t.me/harbour_news", "t.me/harbour_news/7", id]
    for name in [*names, f"https://t.me/c/{id.removeprefix('-100')}/7"]:
        assert (await telegram.adapter.find_channel(name)).address == id, name
    for name in ["@nobody_here", str(group.chat.id), "two words", ""]:
        assert await telegram.adapter.find_channel(name) is None, name
    await telegram.send(NEWS, id)
    assert (channel.screen.text, channel.screen.buttons) == ("Rates fell.", [])
    channel.chat.members[BOT["id"]] = "member"
    assert await telegram.adapter.find_channel("@harbour_news") is None


async def test_a_channel_is_pointed_to_no_commands(telegram):
    channel, group = telegram.server.group(kind="channel"), telegram.server.group()
    more = [Span("另有 2 篇报道："), Span("/story s1", style="code")]
    foot = [Span("3 more stories did not fit: "), Span("/latest", style="code")]
    message = Message([Block([[Span("Rates fell: /r/money agrees.")]], folded=[more]), Block([foot])])
    await telegram.send(message, str(channel.chat.id))
    await telegram.send(message, await telegram.meet(group))
    shown = [line.replace("\u2060", "") for line in channel.screen.text.splitlines() if line]
    assert shown == ["Rates fell: /r/money agrees.", "另有 2 篇报道", "3 more stories did not fit"]
    assert "did not fit: /latest" in group.screen.text


async def test_every_press_is_answered_and_a_personal_note_pops_up(telegram, monkeypatch):
    monkeypatch.setattr("bot.channels.telegram.callback_queries.PATIENCE_SECONDS", PATIENCE)
    seat = telegram.server.group()
    await telegram.send(NEWS, await telegram.meet(seat))
    await telegram.answer(
        await telegram.hear(seat.press("Open", answered=None)), Message.of("Saved", personal=True)
    )
    assert (telegram.server.toasts, len(seat.screen)) == (["Saved"], 1)
    monkeypatch.setattr("bot.channels.telegram.callback_queries.PATIENCE_SECONDS", 0)
    await telegram.hear(seat.press("Open", answered=None))
    await until(lambda: not telegram.server.open_queries, "an answer to the press that got no reply")


async def test_a_question_in_a_group_asks_for_a_reply(telegram):
    seat = telegram.server.group()
    heard = await telegram.hear(seat.command("/settings", answered=None))
    await telegram.answer(heard, Message.of("Which zone?", awaits="settings zone"))
    [shown] = seat.screen
    assert shown.request["reply_markup"] == {"force_reply": True, "selective": True}
    assert "reply to this message" in shown.text


async def test_a_command_may_reply_to_a_file_that_privacy_mode_hid(telegram):
    seat = telegram.server.group()
    await seat.upload("feeds.opml", b"<opml/>", command="", answered=None)
    [file] = seat.chat.messages.values()
    heard = await telegram.hear(seat.write(f"/import@{BOT['username']}", reply_to_message=file))
    assert heard.uploads == [File("feeds.opml", b"<opml/>")]


async def test_all_traffic_takes_the_proxy(telegram):
    async def carry(reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                writer.write(chunk.replace(b"POST http://telegram.invalid", b"POST "))
        writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", telegram.server.port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        port = proxy.sockets[0].getsockname()[1]
        await telegram.start(telegram_api_url="http://telegram.invalid", telegram_proxy=f"127.0.0.1:{port}")
        seat = telegram.server.private()
        await telegram.send(NEWS, await telegram.meet(seat))
        await telegram.stop()
    assert seat.screen.text == "Rates fell."


async def test_a_bad_proxy_is_named_without_its_password(telegram):
    with pytest.raises(DaybriefError, match="telegram_proxy should look like") as caught:
        await telegram.start(telegram_proxy="ftp://me:" + "hunter2@127.0.0.1:1")
    assert "me:hunter2" not in str(caught.getrepr(style="native"))
