"""Each scope of a question."""

from config.strings import say
from tests.bot.conversation.news import cites, number_of, told
from tests.support.reader import BANK, BATTERY, CHARIOT, FERRY, FIRE, STRIKE
from tests.support.stand_ins.sites import Post

FIRE_GOES_ON = [
    "Aldermoor families slept in a sports hall, where volunteers served soup until midnight.",
    "Farmers moved 2,000 sheep to fields on the far side of the valley.",
    "The road over Cinder Ridge will stay shut until engineers have checked a scorched bridge.",
    "Forecasters expect rain on Thursday, which would be the first in seven weeks.",
]
TUNNEL = Post(
    "Orrin tunnel opens after nine years of digging",
    "The Orrin tunnel opened to trains on Monday, nine years after digging began under the Orrin hills.\n\n"
    "The tunnel cost 730 million crowns, and is the longest in the country at 19 kilometres.\n\n"
    "Freight trains will use it at night, which should take 400 lorries a day off the mountain road.\n\n"
    "Villagers at both ends held street parties, and the first passengers were given a slice of cake.",
)


async def test_each_scope(world, me, web):
    posts = {event: event.report() for event in (FERRY, BANK, BATTERY, STRIKE, FIRE)}
    posts[FIRE].text += "\n\n" + "\n\n".join(FIRE_GOES_ON)
    old, retold = CHARIOT.report(hours_ago=24 * 20), FERRY.update(hours_ago=0.5)
    await me.command(f"/add {web.feed('Wire', [*posts.values(), old])} {web.feed('Herald', [retold])}")
    briefing = await me.command("/brief")
    assert CHARIOT not in told(briefing)

    # An unclear reply gets buttons, which keep the question.
    choice = await me.reply("How many?", to=briefing)
    assert say("en", "questions.which_story") in choice.text
    answer = await me.press("Teachers")
    assert "140 schools" in answer.text and cites(answer, posts[STRIKE])

    # A quote is traced to its passage.
    answer = await me.reply(
        "What does this mean?", to=briefing, quote="lets a city bus travel 600 kilometres"
    )
    assert "ceramic separator" in answer.text and cites(answer, posts[BATTERY])

    # A story is found from the question, or from its number, and all of its reports are read.
    answer = await me.reply("Which captain was suspended?", to=briefing)
    assert "Ingrid Solvang" in answer.text and cites(answer, retold)
    answer = await me.say(f"more on {number_of(FIRE, briefing)}")
    assert cites(answer, posts[FIRE]) and all(url.startswith(posts[FIRE].url) for url in answer.urls)

    # The archive has what no briefing had, and says when it has nothing.
    answer = await me.say("What has been said about the bronze chariot?")
    assert cites(answer, old) and told(answer) == {CHARIOT}
    answer = await me.command("/ask Who won the chess olympiad?")
    assert say("en", "questions.not_found") in answer.text

    # A link is read, and is then the subject, even after a restart.
    web.feed("Not followed", [TUNNEL])
    answer = await me.say(TUNNEL.url)
    assert cites(answer, TUNNEL)
    await world.bot.restart()
    answer = await me.reply("And how much did it cost?", to=answer)
    assert "730 million" in answer.text and cites(answer, TUNNEL)
    assert not await me.reply("thanks 🙏", to=answer, answered=False)

    # A story that lacks the answer widens, and says so.
    answer = await me.command(
        f"/ask How many schools in Brannock closed? --story {number_of(BANK, briefing)}"
    )
    assert "140 schools" in answer.text and say("en", "questions.beyond_story") in answer.text
