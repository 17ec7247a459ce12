"""What is Discord's own, at the adapter."""

import re

import discord as library
import pytest

from bot.commands.catalogue import chat_menu
from bot.messages.message import Block, Button, File, Message, Span, Subject
from bot.messages.platform import OutcomeUnknown, Rejected
from config.strings import say
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.discord_channels import snowflake, user_json

STORY = Block([[Span("Rates fell.")]], buttons=[Button("Open", "story s1")], subject=Subject(1))
NEWS = Message([Block(title=[Span("Monday's briefing")]), STORY], askable=True)


async def test_every_command_is_a_slash_command_in_both_languages(discord):
    commands = discord.server.commands
    assert commands.keys() == {command.name for command in chat_menu()} | {"Ask about this"}
    for command in chat_menu():
        assert commands[command.name]["description"] == say("en", command.help_key)
        assert commands[command.name]["description_localizations"]["zh-CN"] == say("zh", command.help_key)


async def test_options_and_a_file_arrive_parsed(discord):
    seat = discord.server.group()
    brief = await discord.hear(seat.command("/brief", dry_run=True, limit="3", answered=None))
    assert (brief.text, brief.options) == ("/brief", {"dry-run": True, "limit": "3"})
    upload = await discord.hear(seat.upload("feeds.opml", b"<opml/>", answered=None))
    assert (upload.text, upload.uploads) == ("/import", [File("feeds.opml", b"<opml/>")])


async def test_the_invitation_asks_for_the_least(discord):
    invitation = discord.adapter.invitation("CODE", "en")
    granted = library.Permissions(int(re.search(r"permissions=(\d+)", invitation)[1]))
    assert {name for name, given in granted if given} == {
        *["read_messages", "send_messages", "send_messages_in_threads"],
        *["embed_links", "attach_files", "read_message_history"],
    }
    assert "applications.commands" in invitation and invitation.endswith("/start CODE")


async def test_a_briefing_is_an_embed_under_a_line_for_the_notification(discord):
    seat = discord.server.private()
    await discord.send(NEWS, await discord.meet(seat))
    [shown] = seat.screen
    assert shown.request["content"] == "**Monday's briefing**"
    assert [embed["description"] for embed in shown.request["embeds"]] == ["Rates fell."]
    assert seat.screen.labels == ["Open", "Ask"]


async def test_an_answer_names_its_question_and_clears_the_placeholder(discord):
    seat = discord.server.group()
    heard = await discord.hear(seat.command("/ask why, @everyone?", answered=None))
    assert seat.thinking
    await discord.answer(heard, NEWS)
    [shown] = seat.member(8).screen
    assert shown.text.replace("\u2060", "").startswith("User 42: /ask why, @everyone?")
    assert not (seat.thinking or shown.mentions)


async def test_what_follows_another_command_is_not_repeated_to_the_channel(discord):
    seat = discord.server.group()
    heard = await discord.hear(seat.command("/add https://n.example/feed?key=hunter2", answered=None))
    await discord.answer(heard, Message.of("Added."))
    assert seat.screen.text == "User 42: /add\nAdded."


async def test_a_personal_reply_is_for_the_asker_alone_and_can_be_paged(discord):
    seat = discord.server.group()
    heard = await discord.hear(seat.command("/help", answered=None))
    await discord.answer(heard, Message([STORY], personal=True))
    await discord.send(
        Message.of("And more", personal=True), heard.place.address, origin=heard.origin, part=1
    )
    press = await discord.hear(seat.press("Open", answered=None))
    await discord.answer(press, Message.of("Page 2", personal=True, replaces=True))
    assert (seat.screen.text, seat.member(8).screen) == ("Page 2\n\nAnd more", [])


async def test_a_command_is_answered_where_the_bot_may_not_write(discord):
    seat = discord.server.group()
    await seat.block()
    await discord.answer(await discord.hear(seat.command("/help", answered=None)), Message.of("Here you are"))
    assert seat.screen.text == "Here you are"


async def test_a_command_from_before_a_restart_is_still_answered(discord):
    seat = discord.server.group()
    heard = await discord.hear(seat.command("/help", answered=None))
    await discord.start()
    await discord.answer(heard, Message.of("Here you are"))
    assert "Here you are" in seat.screen.text


async def test_no_placeholder_is_left_when_no_reply_follows(discord):
    seat = discord.server.private()
    discord.receiver.open = False
    await discord.hear(seat.command("/help", answered=None))
    await until(lambda: not seat.thinking, "the placeholder to go")


async def test_what_cannot_be_stored_is_asked_for_again(discord):
    discord.receiver.failures, seat = 2, discord.server.private()
    assert "try again" in (await seat.command("/help")).text
    assert "try again" in (await seat.say("Why?")).text


async def test_with_the_ping_off_the_ask_button_carries_the_question(discord):
    seat = discord.server.group()
    sent = await discord.send(NEWS, await discord.meet(seat))
    await seat.reply("Unreadable", ping=False, answered=None)
    await seat.press("Ask")
    heard = await discord.hear(seat.fill("Why?", "Rates fell", answered=None))
    assert (heard.text, heard.quote, heard.reply_to, heard.pressed) == ("Why?", "Rates fell", sent.id, False)


async def test_the_message_menu_asks_about_the_bots_message_or_quotes_anothers(discord):
    seat = discord.server.group()
    sent = await discord.send(NEWS, await discord.meet(seat))
    await seat.open_menu("Ask about this", int(sent.id))
    assert (await discord.hear(seat.fill("Why?", answered=None))).reply_to == sent.id
    seat.place.record(rumour := snowflake(), user_json(8), content="The bank cut rates")
    await seat.open_menu("Ask about this", rumour)
    heard = await discord.hear(seat.fill("True?", answered=None))
    assert (heard.text, heard.quote, heard.reply_to) == ("True?", "The bank cut rates", "")


async def test_a_question_in_a_server_offers_a_text_box(discord):
    seat = discord.server.group()
    await discord.send(Message.of("Which zone?", awaits="settings zone"), await discord.meet(seat))
    await seat.press("Type an answer")
    assert (await discord.hear(seat.fill("Shanghai", answered=None))).text == "Shanghai"


async def test_autocomplete_keeps_to_the_limits(discord):
    discord.receiver.suggestions = [("x", "y" * 101)] + [("长" * 150, str(number)) for number in range(40)]
    choices = await discord.server.private().complete("settings", "zone sh")
    assert [value for _, value in choices] == [str(number) for number in range(25)]


async def test_a_thread_is_part_of_its_channel_and_is_answered_in_place(discord):
    channel = discord.server.group()
    sent = await discord.send(NEWS, address := await discord.meet(channel))
    thread = channel.thread("Rates", on=channel.screen[0])
    heard = await discord.hear(thread.say("Why?", mention=True, answered=None))
    assert (heard.place.address, heard.text, heard.reply_to) == (address, "Why?", sent.id)
    await discord.answer(heard, Message.of("Because."))
    assert (thread.screen.text, len(channel.screen)) == ("Because.", 1)
    await thread.block()
    with pytest.raises(Rejected):  # Not ChatGone: the channel still takes its briefings.
        await discord.answer(heard, NEWS)


async def test_a_thread_that_was_archived_is_looked_up(discord):
    channel = discord.server.group()
    address, thread = await discord.meet(channel), channel.thread("Old")
    thread.place.announced = True
    assert (await discord.hear(thread.say("Why?", mention=True, answered=None))).place.address == address


async def test_a_forum_post_is_a_chat_of_its_own(discord):
    post = discord.server.group(forum=True).thread("Chips")
    await discord.send(NEWS, await discord.meet(post))
    assert "Rates fell." in post.screen.text


async def test_a_second_try_with_the_same_key_shows_once(discord):
    seat = discord.server.private()
    address = await discord.meet(seat)
    discord.server.fail("lost")
    with pytest.raises(OutcomeUnknown):
        await discord.send(NEWS, address, key="briefing-0")
    discord.server.fail("flood")
    sent = await discord.send(NEWS, address, key="briefing-0")
    assert [str(shown.id) for shown in seat.screen] == [sent.id]


async def test_a_channel_is_found_by_mention_link_or_id(discord):
    id = await discord.meet(discord.server.group())
    for name in [f"<#{id}>", id, f"https://discord.com/channels/800000000000000001/{id}"]:
        assert (await discord.adapter.find_channel(name)).address == id
    assert await discord.adapter.find_channel("123456789012345678") is None
