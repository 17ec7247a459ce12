"""What people wrote on Discord while the bot was down."""

from tests.support.running import Running
from tests.support.stand_ins.discord import Discord


async def test_it_is_answered_once_and_with_the_writers_rights(home):
    async with Discord() as server, Running(home, server) as bot:
        direct, group = server.private(), server.group()
        admin, member = group.member(7, admin=True), group.member(8)
        for seat in (direct, group):
            await seat.command("/help")
            seat.place.shown.clear()
        await bot.stop()
        await direct.say("／settings zone Tokyo", answered=None)
        await admin.say("／settings zone Lima", mention=True, answered=None)
        await member.say("／settings zone Oslo", mention=True, answered=None)
        await member.say("Lunch, anyone?", answered=None)
        await bot.start()
        await direct.wait("Asia/Tokyo")
        await group.wait("America/Lima")
        await bot.restart()
        await bot.caught_up()
        assert (len(direct.screen), len(group.screen)) == (1, 2)
        assert "Oslo" not in group.screen.text
