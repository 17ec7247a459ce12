"""The real service and the real Telegram client, from pairing to the next day's briefing."""

from datetime import UTC, datetime, timedelta

from tests.support.running import Running
from tests.support.stand_ins.sites import Post
from tests.support.stand_ins.telegram import Telegram

BRIDGE = """The Skerrow Sound bridge opened to traffic on Monday, joining the island to Port Averly by road. \
The crossing cuts the journey from 50 minutes by ferry to six minutes by car.

The bridge cost 412 million crowns and took five years to build. Cars will pay a toll of four crowns, while \
island residents cross for free.

The ferry Marigold, which has served the island for 31 years, makes her last crossing on Sunday."""
SQUID = """Marine biologists have found a new species of squid 3,100 metres down in the Orrin Trench. \
The animal signals to its neighbours with rings of green light.

The team filmed 46 of the squid during a three-week voyage. It has asked the government to keep seabed \
mining out of the trench."""
NURSES = """Tessaly's nurses have called off a national strike after the ministry raised their pay by 6%. \
The walkout by 52,000 nurses had been due to begin on Friday.

The deal also limits night shifts to three in a row. It promises 1,500 new training places."""


async def test_from_pairing_to_a_second_day_with_no_repeat(clock, home, web):
    bridge, squid = Post("Skerrow Sound bridge opens", BRIDGE), Post("Glowing squid found in trench", SQUID)
    feeds = [web.feed("Courier", [bridge]), web.feed("Sprocket", [squid])]
    async with Telegram() as telegram, Running(home, telegram, owners="") as bot:
        owner, stranger, code = telegram.private(), telegram.private(7), await bot.pairing_code()
        assert f"https://t.me/daybrief_test_bot?start={code}" in "\n".join(bot.printed)
        await owner.say(f"/start {code}")
        assert "private" in (await stranger.say(f"/add {feeds[0]}")).text
        assert "private" in (await stranger.say(f"/start {code}")).text
        assert not web.hits

        await owner.command("/settings zone Shanghai")
        await owner.command("/settings times 3pm")
        await owner.command(f"/add {' '.join(feeds)}")
        assert "Courier" in (await owner.command("/feeds")).text

        clock.move_to(datetime(2027, 3, 1, 7, tzinfo=UTC))
        briefing = await owner.wait(bridge.title)
        assert {bridge.url, squid.url} <= set(briefing.urls)

        quote = "The Skerrow Sound bridge opened to traffic"
        answer = await owner.reply("How much did it cost to build?", to=briefing, quote=quote)
        assert "412 million crowns" in answer.text
        assert any(url.startswith(f"{bridge.url}#:~:text=") for url in answer.urls)

        await bot.stop()
        clock.shift(timedelta(hours=23))
        nurses = Post("Nurses call off strike", NURSES)
        web.feed("Courier", [nurses, bridge])
        await owner.reply("How many squid were filmed?", to=briefing.holding(squid.title), answered=None)
        await bot.start()
        assert "46 of the squid" in (await owner.wait("46")).text
        assert "start=" not in "\n".join(bot.printed)

        clock.move_to(datetime(2027, 3, 2, 7, tzinfo=UTC))
        second = await owner.wait(nurses.title)
        assert [url for url in second.urls if url.startswith(web.base)] == [nurses.url]
        assert sum(nurses.title in shown.text for shown in owner.screen) == 1
        assert len(stranger.screen) == 2


async def test_topics_have_their_own_feeds(home, web):
    async with Telegram() as telegram, Running(home, telegram):
        general = telegram.group(forum=True)
        await general.command("/help")
        sea, roads = general.topic("Sea").member(8, admin=True), general.topic("Roads")
        await sea.command(f"/add {web.feed('Sprocket', [Post('Glowing squid found', SQUID)])}")
        await roads.command(f"/add {web.feed('Courier', [Post('Bridge opens', BRIDGE)])}")
        at_sea, on_roads = await sea.command("/brief"), await roads.command("/brief")
        assert "squid" in at_sea.text and "Bridge" not in at_sea.text
        assert "Bridge" in on_roads.text and "squid" not in on_roads.text


async def test_a_forum_is_approved_or_refused_as_a_whole(home):
    async with Telegram() as telegram, Running(home, telegram):
        owner, general = telegram.private(), telegram.group(admin=5, forum=True)
        await owner.command("/help")
        for topic in (sea := general.topic("Sea"), general.topic("Roads")):
            assert "has been asked" in (await topic.command("/start")).text
        await owner.wait("Newsroom")
        await owner.press("Approve")
        for seat in (general, general.topic("Air")):
            assert "Feeds: 0" in (await seat.command("/status")).text

        await owner.command("/chats refuse 3")
        for seat in (sea, general, general.topic("New")):
            assert "has not let this chat in" in (await seat.command("/start")).text
        assert "waiting" not in (await owner.command("/chats")).text
        await sea.member(42).command("/start")
        assert "Feeds: 0" in (await general.command("/status")).text


async def test_a_group_that_becomes_a_supergroup_keeps_everything(clock, home, web):
    async with Telegram() as telegram, Running(home, telegram):
        told, untold = telegram.group(kind="group"), telegram.group(kind="group")
        for group in (told, untold):
            await group.command("/settings zone UTC")
            await group.command(f"/add {web.feed('Courier', [Post('Bridge opens', BRIDGE)])}")
        await told.command("/brief")
        told, untold = told.upgrade(), untold.upgrade(tell=False)
        member = told.member(8)
        assert "Courier" in (await member.command("/feeds")).text
        clock.shift(timedelta(hours=2))
        await untold.wait("Bridge opens")
        assert "Bridge opens" not in (await member.wait()).text


async def test_a_channel_is_set_up_from_the_owners_chat(clock, home, web):
    async with Telegram() as telegram, Running(home, telegram):
        owner, channel = telegram.private(), telegram.group(kind="channel", title="Harbour News")
        channel.chat.username = "harbour_news"
        await owner.command("/settings zone UTC")
        await owner.command("/channel @harbour_news")
        for label in ("Set up", "English", "London"):
            await owner.press(label)
        done = await owner.say(web.feed("Courier", [Post("Bridge opens", BRIDGE)]))
        assert "Following Courier" in done.text and done.labels == ["Send a briefing"]
        assert not channel.screen, "Its subscribers see nothing of the setting up"
        clock.shift(timedelta(hours=2))
        briefing = await channel.wait("Bridge opens")
        assert not briefing.buttons
        assert "Bridge opens" not in owner.screen.text

        # Nobody can write to the bot in a channel, so being added again has to be enough.
        await channel.block()
        assert "removed the bot" in (await owner.command("/chats")).text
        await channel.unblock()
        assert "removed the bot" not in (await owner.command("/chats")).text
