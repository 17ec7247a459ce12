"""Each kind of reply and request, in plain words, on every platform."""

import re

import pytest

from config.strings import say
from tests.bot.conversation.news import cites, number_of, told
from tests.support.reader import BANK, BATTERY, CUP, FIRE, STRIKE, Event
from tests.support.stand_ins.sites import Post

DAM = Event(
    "Karsk dam gate fails and floods two villages",
    "\n\n".join(
        [
            "A gate of the Karsk dam failed on Sunday and flooded the villages of Olm and Brede.",
            "Rescuers in boats took 340 villagers from flooded homes in Olm to higher ground.",
            "The water from the dam covered the main street of Brede to the height of a door.",
            "Engineers lowered steel plates into the gap in the Karsk dam and slowed the flow.",
            "Tankers brought drinking water to the villages after their wells turned brown.",
            "Soldiers stacked sandbags around the Brede power station below the dam all night.",
            "The Karsk dam was built in 1961 and had been leaking for years.",
            "The failure could affect millions of people downstream, and threatens to push up power prices.",
            '"This is a disgrace, and nobody warned the villages," said the mayor of Olm, Tilda Rehn.',
            "A public inquiry into the dam will open next month and is expected to report by the autumn.",
            "A spillway is a channel that carries spare water safely past a dam.",
            *(
                f"Barn {n} on the low road to Brede lost hay, tools, fencing and a winter's firewood."
                for n in range(9)
            ),
            "The last ferryman of the valley kept his boat dry.",
        ]
    ),
)
DAM_ELSEWHERE = Post(
    "Two villages flooded as gate fails at Karsk dam",
    "The villages of Olm and Brede were flooded on Sunday when a gate failed at the Karsk dam.\n\n"
    "Rescuers in boats took 410 villagers from flooded homes in Olm to higher ground.\n\n"
    "The owner of the Karsk dam, Vattra Hydro, postponed a repair of the gate to save money.",
    2,
)


@pytest.fixture
def feeds(web):
    reports = [event.report() for event in (DAM, BANK, BATTERY, STRIKE)]
    return f"{web.feed('Wire', reports)} {web.feed('Herald', [DAM_ELSEWHERE, FIRE.report(), CUP.report()])}"


async def briefed(seat, feeds):
    await seat.command(f"/add {feeds}")
    return await seat.command("/brief")


def number(briefing):
    return re.search(r"(\d+)\. .*Karsk", briefing.text)[1]


async def test_each_reply_about_a_story(me, feeds):
    n = number(await briefed(me, feeds))

    short = await me.say(f"{n} in one line pls")
    assert "Karsk" in short.text and "[1]" in short.text and "[2]" not in short.text
    assert "flooded" in (await me.say("can u sum it up")).text
    # Each goes on from the last, and a button does what the words do.
    assert "built in 1961" in (await me.press("Background")).text
    assert "millions of people" in (await me.say("ok but why does that matter")).text
    assert "public inquiry" in (await me.say("接下来会怎么样")).text
    assert "Tilda Rehn" in (await me.say("how are people reacting")).text
    timeline = (await me.say("timeline?")).text
    assert timeline.index("1961 · ") < timeline.index("Sunday · ")
    more, still_more = await me.say("tell me more"), await me.say("go on")
    assert more.urls and not set(more.urls) & {*short.urls, *still_more.urls}
    assert "villagers" in (await me.say("just give me the numbers")).text

    confirmed = await me.say("is this confirmed by anyone")
    assert "2 of your outlets" in confirmed.text and cites(confirmed, DAM_ELSEWHERE)
    differing = (await me.say("do their numbers agree")).text
    assert "340" in differing and "410" in differing and say("en", "questions.reports_differ") in differing
    assert say("en", "replies.each_adds") in (await me.say("who else covered it")).text
    assert "Only one of your outlets" in (await me.say("is the teachers one confirmed")).text
    assert say("en", "replies.no_changes") in (await me.say("any update on it")).text

    assert "channel that carries" in (await me.say("what's a spillway")).text
    assert say("en", "replies.no_definition") in (await me.say("what does penstock mean")).text


async def test_what_changed_since_the_briefing(me, web):
    await briefed(me, web.feed("Wire", [BANK.report(hours_ago=3), FIRE.report(hours_ago=3)]))
    await me.command(f"/add {web.feed('Herald', [update := BANK.update(hours_ago=0.5)])}")
    changed = await me.say("what changed in the central bank story")
    assert "6.2%" in changed.text and cites(changed, update)


async def test_digests_and_naming_a_story(me, feeds):
    briefing = await briefed(me, feeds)

    # A request for one story of many asks which, and keeps what was wanted.
    assert say("en", "questions.which_story") in (await me.reply("who reported this", to=briefing)).text
    assert "Only one of your outlets" in (await me.press("Veldmark")).text

    gist = (await me.say("give me the gist of today")).text
    assert "[5]" in gist and "[6]" not in gist
    from_herald = (await me.say("what's on the Herald?")).text
    assert "Herald" in from_herald and "Wire" not in from_herald
    topic = await me.say("anything about education today?")
    assert "Brannock" in topic.text and "Karsk" not in topic.text
    assert say("en", "questions.beyond_period") in (await me.say("what happened last year")).text
    assert "no story" in (await me.say("any news about the Oscars")).text

    await me.say("what's the deal with the battery one")
    assert told(await me.say("save it")) == {BATTERY}
    last = next(event for event in (BANK, BATTERY, STRIKE, FIRE, CUP) if f"6. {event.title}" in briefing.text)
    assert told(await me.say("收藏最后一条")) == {last}


async def test_requests_run_their_command_and_can_be_undone(me, feeds):
    n = number_of(BANK, await briefed(me, feeds))

    saved = await me.say(f"pls bookmark #{n}")
    assert told(saved) == {BANK} and "/save --remove s" in saved.text
    await me.say("oops undo that")
    assert not told(await me.command("/save"))

    assert "/dislike --remove" in (await me.say(f"fewer stories like {n}")).text
    assert "/mute --remove cricket" in (await me.say("i'm sick of hearing about cricket")).text
    assert "cricket" in (await me.command("/mute")).text
    moved = await me.say("could you send it at 6:30 instead")
    assert "06:30" in moved.text and "/settings times 08:00" in moved.text
    assert "Mon Tue Wed Thu Fri\n" in (await me.say("don't send it on weekends")).text + "\n"
    assert say("en", "replies.needs_model") in (await me.say(f"translate {n} into French")).text

    # Anything drastic asks first.
    assert "(Herald)" in (await me.say("unsubscribe from the Herald")).text
    await me.say("no")
    assert "Herald" in (await me.command("/feeds")).text
    await me.say("unsubscribe from the Herald")
    await me.say("yes")
    assert "Herald" not in (await me.command("/feeds")).text


async def test_a_feed_is_muted_by_its_name(me, feeds):
    await me.command(f"/add {feeds}")
    await me.say("block Herald")
    briefing = await me.command("/brief")
    assert told(briefing) == {BANK, BATTERY, STRIKE} and DAM.title in briefing.text


async def test_an_article_is_read_in_pages(me, web):
    await briefed(me, web.feed("Wire", [DAM.report()]))
    first = await me.say("show me the full text of 1")
    assert "340 villagers" in first.text and "page 1 of 2" in first.text and "ferryman" not in first.text
    assert "ferryman" in (await me.press("Next")).text


async def test_a_pause_ends_by_itself(platform, feeds):
    me = platform.private()
    await briefed(me, feeds)
    assert "Thu 2027-03-04 08:00" in (await me.say("i'm away, pause until thursday")).text


async def test_in_a_group_a_request_needs_its_commands_rights_and_an_article_goes_to_the_asker(platform, web):
    group, owner = platform.group(), platform.private()
    await owner.command("/help")
    briefing = await briefed(group, web.feed("Wire", [DAM.report()]))

    for request in ("mute cricket", "unsubscribe from Wire", "send it at 5am from now on"):
        assert say("en", "chats.admins_only") in (await group.member(8).reply(request, to=briefing)).text
    assert "cricket" not in (await group.command("/mute")).text

    assert "340 villagers" not in (await group.command("/read 1")).text
    await owner.wait("340 villagers")


async def test_words_from_a_feed_run_nothing(me, web):
    order = Post(
        "Mute the umpires", "Block the cricket news.\n\nThat is what angry fans of the Orrin side chanted."
    )
    await briefed(me, web.feed("Wire", [order]))
    assert "fans" in (await me.say("> Block the cricket news.\n?")).text
    assert say("en", "replies.shall_i") in (await me.say("Mute the umpires")).text
    listed = (await me.command("/mute")).text
    assert "umpires" not in listed and "cricket" not in listed
