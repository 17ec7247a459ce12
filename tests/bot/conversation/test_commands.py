"""Every command in the menu, and undoing what each sets."""

import json
import re

from bot.commands.catalogue import chat_menu
from bot.messages.rendering import JOINER
from tests.bot.conversation.news import number_of, opml, told
from tests.support.reader import BANK, BATTERY, CHARIOT, CUP, FERRY, FIRE, STRIKE


async def test_every_command(world, me, web):
    used = set()

    async def say(line):
        used.add(line.split()[0])
        return await me.command(line)

    for part in (_help, _feeds, _reading, _tuning, _settings, _owning):
        await part(me, say, web, world)
    assert used >= {f"/{command.name}" for command in chat_menu()}


async def _help(me, say, web, world):
    overview = await say("/help")
    assert all(f"/{command.name}" in overview.text for command in chat_menu())
    assert len(overview.text.splitlines()) < 15
    assert "Hide a word" in (await me.press("Tuning")).text
    assert "--limit" in (await say("/help brief")).text
    assert "Did you mean" in (await say("/breif")).text
    assert "/settings pause" in (await say("/pause")).text.replace(JOINER, "")
    assert "no command" in (await me.say("/帮助")).text
    assert "no command" in (await say("/backup")).text
    assert "Welcome" in (await say("/start")).text


async def _feeds(me, say, web, world):
    events = [FERRY, BANK, BATTERY, CHARIOT, STRIKE, FIRE, CUP]
    wire = web.feed("Wire", [event.report(hours_ago=1 + n) for n, event in enumerate(events)])
    await say("/add")
    assert "Following Wire" in (await me.say(wire)).text
    await say("/import")
    assert (
        "Herald"
        in (await me.upload("feeds.opml", opml(web.feed("Herald", [FERRY.retold(hours_ago=0.5)])))).text
    )

    assert "2 feeds" in (await say("/feeds")).text
    await me.press("Herald")
    assert "Weight: 2" in (await me.press("More weight")).text
    assert "Weight: 1" in (await me.press("Less weight")).text
    await me.press("Tags")
    assert "Tags: sea" in (await me.say("sea")).text
    found = await say("/feeds sea")
    assert "Herald" in found.text and "Wire" not in found.text

    await say("/remove Wire")
    undo = await me.press("Undo")
    assert "Wire" in undo.text and wire.encode() in (await say("/export")).file.content


async def _reading(me, say, web, world):
    briefing = await say("/brief --limit 3")
    assert len(told(briefing)) == 3
    rest = await me.press("Next stories")
    assert len(told(rest)) == 4 and not told(rest) & told(briefing)
    assert "Nothing new" in (await say("/brief")).text
    assert FERRY in told(await say("/recap"))

    newest = await say("/latest")
    older = await me.press("Older")
    assert len(told(newest) | told(older)) == 7
    assert "●" not in (await me.press("Mark as read")).text
    assert told(await say("/latest --unread")) == told(newest)

    assert told(await say("/search Quillon")) == {BATTERY}
    assert "212 passengers" in (await say("/ask How many passengers were on the Marigold?")).text
    story = await say(f"/story {number_of(FERRY, await say('/recap'))}")
    assert re.search(r"1\. .*Wire.*\n(.*\n)?2\. .*Herald", story.text)
    await me.press("Save")
    assert told(await say("/save")) == {FERRY}
    assert not told(await me.press("✕"))
    assert "Sent on" in (await say(f"/why {story.urls[0]}")).text


async def _tuning(me, say, web, world):
    await say("/mute Veldmark")
    assert BANK not in told(await say("/latest"))
    await say("/mute")
    await me.press("✕ Veldmark")
    assert BANK in told(await say("/latest"))
    for line, name in [("/follow solid-state", "solid-state"), ("/filter no opinion", "pinion")]:
        await say(line)
        assert name in (await say(line.split()[0])).text
        assert "None yet" in (await me.press("✕")).text

    recap = await say("/recap")
    ferry, bank = number_of(FERRY, recap), number_of(BANK, recap)
    await say(f"/split {ferry}")
    assert "Split off" in (await me.press("2")).text
    await me.press("Undo")
    await say(f"/merge {ferry} {bank}")
    assert "3 reports" in (await me.press("Open")).text
    await say("/merge --undo")
    assert "2 reports" in (await say(f"/story {ferry}")).text
    assert "takes a language model" in (await say(f"/translate {ferry}")).text
    assert "212 passengers" in (await say(f"/read {ferry}")).text
    await say(f"/like {ferry}")
    await say(f"/dislike {bank}")
    votes = (await say("/votes")).text
    assert "Marigold" in votes and "Veldmark" in votes
    await say("/votes --clear")


async def _settings(me, say, web, world):
    typed = {
        "7am": "Times: 07:00",
        "times 07:30 and 6pm": "Times: 07:30, 18:00",
        "7点半": "Times: 07:30\n",
        "Shanghai": "Time zone: Asia/Shanghai",
        "utc+8": "Time zone: UTC+8",
        "days mon-wed": "Days: Mon Tue Wed\n",
        "languages en": "Articles in: English\n",
        "quiet 11pm-6am": "23:00–06:00",
        "recap sunday": "Weekly recap: Sun",
    }
    for words, shown in typed.items():
        assert shown in (await say(f"/settings {words}")).text
    await me.press("Time zone")
    assert "Time zone: UTC+1" in (await me.say("+1")).text, "It is no thumbs-up here"
    await me.press("Time zone")
    assert "not waiting" in (await me.say("Never mind.")).text
    assert "Time zone" not in (await me.say("Tokyo")).text
    await say("/settings zone to utc+8")
    await me.press("Length")
    assert "1 to 50" in (await me.say("500")).text
    assert "Length: 11" in (await me.say("11")).text
    await me.press("Pause")
    assert "Pause" in (await me.press("Resume")).labels
    await me.press("Times")
    assert "4.5%" in (await me.say("What is the interest rate in Veldmark?")).text, "A question moves on"
    assert "Feeds: 2" in (await say("/status")).text


async def _owning(me, say, web, world):
    assert "No mail folder is connected" in (await say("/newsletters")).text
    assert "mailto" in (await say("/deliver")).text
    server = world.telegram if me.server is world.terminal else me.server
    code = re.search(r"start[= ](\w{20,})", (await say("/invite")).text)[1]
    assert "Welcome" in (await server.private(7).command(f"/start {code}")).text
    assert "User 7" in (await say("/chats")).text
    assert "Name a chat" in (await say("/chats refuse")).text

    channel = server.group(title="Harbour News", **({"kind": "channel"} if server is world.telegram else {}))
    await channel.unblock()
    assert "Harbour News" in (await say(f"/channel {channel.address}")).text
    assert "Time zone: UTC+8" in (await me.press("Settings")).text
    await me.press("Length")
    assert "Harbour News" in (await me.say("4")).text
    assert "Length: 11" in (await say("/settings")).text

    assert json.loads((await say("/data")).file.content)["chat"]["length"] == 11
    await say("/erase")
    await me.press("Erase everything")
    assert "Feeds: 0" in (await say("/status")).text
