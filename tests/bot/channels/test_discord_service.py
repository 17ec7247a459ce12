"""The real service and the real Discord client: what has no counterpart on other platforms."""

import asyncio
from datetime import timedelta

from tests.bot.channels.test_telegram_service import BRIDGE, SQUID
from tests.support.running import Running
from tests.support.stand_ins.chat_server import PATIENCE
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.sites import Post


async def test_from_the_invite_link_to_questions_in_a_channel(clock, home, web):
    bridge = Post("Skerrow Sound bridge opens", BRIDGE)
    async with Discord() as discord, Running(home, discord, owners="") as bot:
        admin, code = discord.group(), await bot.pairing_code()
        assert "https://discord.com/oauth2/authorize?client_id=" in "\n".join(bot.printed)
        await admin.command(f"/start {code}")
        await admin.command("/settings zone UTC")
        await admin.command(f"/add {web.feed('Courier', [bridge])}")
        member = admin.member(8)
        clock.shift(timedelta(hours=2))
        briefing = await member.wait(bridge.title)
        await bot.restart()

        assert not await member.reply("What did the bridge cost?", ping=False, answered=False)
        await member.press("Ask", on=briefing)
        assert "412 million crowns" in (await member.fill("How much did the bridge cost?")).text

        answer = await member.command("/ask What toll will cars pay on the bridge?")
        assert "four crowns" in answer.text
        assert "31 years" in (await member.reply("How long has the ferry served the island?", to=answer)).text

        thread = member.thread("Bridge", on=briefing[0])
        assert "five years" in (await thread.say("How long did it take to build?", mention=True)).text
        assert not member.unread()


async def test_a_command_pasted_as_plain_text_works_in_a_direct_message(home, web):
    async with Discord() as discord, Running(home, discord):
        seat = discord.private()
        added = await seat.say(f"/add {web.feed('Courier', [])} --name Harbour", pasted=True)
        assert "Following Harbour" in added.text and not discord.interactions


async def test_a_first_message_in_chinese_is_answered_in_chinese(home):
    async with Discord() as discord, Running(home, discord):
        assert "私人机器人" in (await discord.private(7).say("你好")).text
        assert "简报" in (await discord.private().say("你好")).text


async def offered(seat, command, typed):
    """The first look-up loads code, and gives nothing if that takes too long. People then type on."""
    async with asyncio.timeout(PATIENCE):
        while not (choices := await seat.complete(command, typed)):
            pass
    return choices


async def test_autocomplete_offers_zones_and_only_this_chats_feeds_and_stories(home, web):
    async with Discord() as discord, Running(home, discord):
        sea, roads, stranger = discord.group(), discord.group(), discord.private(7)
        await sea.command(f"/add {web.feed('Sprocket', [Post('Glowing squid found', SQUID)])}")
        await roads.command(f"/add {web.feed('Courier', [Post('Bridge opens', BRIDGE)])}")

        [(feed_label, feed)] = await offered(sea, "remove", "")
        [(story_label, story)] = await offered(sea, "story", "")
        assert "Sprocket" in feed_label and "squid" in story_label
        assert "squid" in (await sea.command(f"/story {story}")).text
        assert "squid" not in (await roads.command(f"/story {story}")).text
        assert "Sprocket" in (await sea.command(f"/remove {feed}")).text
        assert await stranger.complete("story", "") == []

        _, zone = (await offered(sea, "settings", "zone shangh"))[0]
        assert "Asia/Shanghai" in (await sea.command(f"/settings {zone}")).text
