"""A briefing in a Discord channel, through the real service and client."""

from tests.bot.channels.test_telegram_service import BRIDGE
from tests.support.running import Running
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.sites import Post


async def test_only_the_presser_sees_the_rest_of_a_story(home, web):
    async with Discord() as discord, Running(home, discord):
        admin = discord.group()
        await admin.command(f"/add {web.feed('Courier', [Post('Skerrow Sound bridge opens', BRIDGE)])}")
        briefing = await admin.command("/brief")
        assert not any(shown.folded for shown in briefing)
        member = admin.member(8)
        rest = await member.press("1", on=briefing)
        assert "Skerrow Sound bridge opens" in rest.text
        assert [shown.only_for for shown in rest] == [member.user_id]
