"""Who is let in, what a group's members may do, and what one chat can learn of another."""

import re
from datetime import timedelta

from tests.bot.conversation.news import told
from tests.support.reader import BANK, BATTERY, FERRY


async def test_one_chat_learns_nothing_of_anothers_feeds(world, me, web):
    """The owner's own chat is the reader here, so that nothing rests on a lack of rights."""
    other = (world.discord if me.server is world.telegram else world.telegram).group()
    secret, scoop = BATTERY.report(), FERRY.update(hours_ago=0.5)
    await other.command(f"/add {web.feed('Insider', [secret, scoop])}")
    await me.command(f"/add {web.feed('Wire', [FERRY.report()])}")
    assert "Solvang" in (await other.command("/ask Which captain was suspended?")).text

    guesses = [f"/{name} s{n}" for name in ("story", "save", "split", "why") for n in (1, 2, 3)]
    guesses += [
        "/ask What happened? --story s1",
        "/ask What happened? --story s2",
        "/merge s1 s2",
        "/merge s3",
    ]
    guesses += ["/feeds f1", "/feeds f1 weight 2", "/remove f1", "/remove undo f1", "/save", "/split"]
    searches = [
        "/ask Which captain was suspended?",
        "/search captain",
        "/search battery",
        f"/why {secret.url}",
    ]
    searches += [f"/why {scoop.url}", "> uses a ceramic separator that does not burn\nWhat does this mean?"]
    for line in ["/brief", "/latest", "/recap", "/feeds", "/export", "/data", *guesses, *searches]:
        screen = await me.say(line)
        shown = f"{screen.text} {screen.labels} {screen.urls} {screen.file}"
        assert not re.search("Insider|Quillon|Solvang|radar", shown), line
        assert secret.url not in shown and scoop.url not in shown, line
    assert "Weight: 1" in (await other.command("/feeds f1")).text


async def test_a_stranger_waits_for_the_owner(world, platform, web):
    feed = web.feed("Wire", [FERRY.report()])
    office, guest, pest = platform.group(), platform.private(7), platform.private(9)
    await world.terminal.private().command(f"/add {web.feed('Insider', [BATTERY.report()])}")
    for line in (f"/add {feed}", feed):
        assert "This bot is private" in (await guest.say(line)).text
    assert not web.hits[feed.removeprefix(web.base)]

    # The owner has only been seen in a group, and is still asked in private.
    assert "come in private" in (await office.command("/start")).text
    owner = platform.private()
    await owner.unblock()
    assert "has been asked" in (await guest.command("/start")).text
    await owner.wait("User 7")
    guest.unread()
    await owner.press("Approve")
    await guest.wait("let this chat in")
    assert "Following Wire" in (await guest.command(f"/add {feed}")).text
    assert "User 7" not in office.screen.text

    for line in ("/chats", "/invite", "/ask battery --chat 1", "/feeds --chat 1", "/start copy 1"):
        assert re.search("Only the bot's owner|a chat that you run", (await guest.command(line)).text), line
    assert "no command" in (await guest.command("/articles")).text
    assert "private chat" in (await office.command("/feeds --chat 1")).text

    await pest.command("/start")
    await owner.wait("User 9")
    await owner.press("Refuse")
    assert "has not let this chat in" in (await pest.command("/start")).text


async def test_a_groups_members_may_ask_and_only_its_admins_change_things(world, platform, web, clock):
    owner, admin = platform.private(), platform.group(admin=5)
    member, another = admin.member(8), admin.member(9)
    code = re.search(r"start[= ](\w{20,})", (await owner.command("/invite")).text)[1]
    await admin.command(f"/start {code}")
    await admin.command("/settings zone UTC")
    await admin.command(f"/add {web.feed('Wire', [FERRY.report(), BANK.report()])}?token=hunter2hunter2")

    card, settings = await admin.command("/feeds Wire"), await admin.command("/settings")
    for line in ("/remove Wire", "/mute ferry", "/settings 7am", "/merge s1 s2", "/erase --yes"):
        assert "admins" in (await member.command(line)).text, line
    for label, message in (("Remove", card), ("More weight", card), ("Pause", settings)):
        assert not any(
            shown.id == message[-1].id for shown in await member.press(label, on=message, answered=False)
        )
    assert "Weight: 1" in (await admin.command("/feeds Wire")).text
    assert "Next briefing: Mon 2027-03-01 08:00" in (await admin.command("/status")).text

    preview = await another.command("/brief")
    assert told(preview) == {FERRY, BANK}
    assert "212" in (await another.reply("How many passengers were on the ferry?", to=preview)).text
    assert not await another.reply("👍", to=preview, answered=False)
    await another.command("/save 1")
    await another.command("/latest")
    assert "●" not in (await another.press("Mark as read")).text
    assert not told(await admin.command("/save")) and "✓" not in (await admin.command("/latest")).text

    hasty = admin.member(10)
    replies = [(await hasty.command("/help")).text for _ in range(11)]
    assert ["wait a minute" in reply for reply in replies] == [False] * 10 + [True]

    exports = [await admin.command(line) for line in ("/export", "/data")]
    assert "hunter2" not in repr([admin.screen, exports])
    code = re.search(r"start[= ](\w{20,})", (await owner.command("/invite")).text)[1]
    await (alone := platform.private(5)).command(f"/start {code}")
    await alone.command("/start feeds")
    assert "secret address" in (await alone.press("Copy from")).text, "Or its /export would show the token"
    admin.unread()
    clock.shift(timedelta(hours=2))
    assert told(await admin.wait(FERRY.title)) == {FERRY, BANK}, "The member's briefing used nothing up"

    chat = re.search(r"(\d+) \(\w+: [^)]*Newsroom", (await owner.command("/chats")).text)[1]
    await owner.command(f"/chats refuse {chat}")
    for seat in (admin, admin.member(42)):
        assert "has not let this chat in" in (await seat.command("/latest")).text
