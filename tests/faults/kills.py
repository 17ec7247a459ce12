"""Kills the service again and again, at seeded points of each phase, and counts what that cost."""

import signal
from collections import Counter

from tests.faults.deployment import deployed
from tests.faults.life import Doom

# About as many pieces of work as each phase has in a day.
_STEPS = {"fetch": 14, "index": 10, "briefing": 16, "send": 6}
# Zero kills within the statement's transaction. The others reach the work between statements.
_DELAYS = (0, 0.002, 0.01, 0.04)
HARMS = (
    "articles_lost",
    "articles_doubled",
    "articles_unfinished",
    "briefings_missed",
    "stories_missed",
    "repeats",
)


async def survive_kills(home, kills, seed):
    async with deployed(home, seed=seed, outlets=3, chats=2) as bot:
        rng, killed, missed = bot.rng, Counter(), 0
        shown = [0] * len(bot.seats)

        def end_day():
            nonlocal missed, shown
            counts = [len(seat.screen) for seat in bot.seats]
            missed += sum(now == before for now, before in zip(counts, shown, strict=True))
            shown = counts

        phases = [phase for _ in range(kills) for phase in rng.sample(list(_STEPS), len(_STEPS))][:kills]
        bot.next_morning(4)
        for phase in phases:
            bot.start(Doom(phase, rng.randint(1, _STEPS[phase]), rng.choice(_DELAYS) * rng.random()))
            born = bot.day
            while await bot.day_done():
                assert bot.day - born < 20, f"No work was seen in the phase {phase}"
                end_day()
                bot.next_morning(4)
            assert bot.process.exitcode == -signal.SIGKILL, "The service ended by itself"
            killed[phase] += 1
        bot.start()
        assert await bot.day_done()
        end_day()
        assert await bot.stop() == 0
        return {"kills": dict(killed), "days": bot.day + 1, "briefings_missed": missed} | _reckon(bot)


def _reckon(bot):
    rows = bot.query("SELECT url, text, stage, id IN (SELECT rowid FROM fulltext) FROM article")
    stored = Counter(url for url, *_ in rows)
    texts = {post.url: post.text for post in bot.posts}
    # A message may come twice only if a kill fell between sending it and recording that it was accepted.
    [(unknown,)] = bot.query("SELECT total(unknown_outcomes) FROM outgoing")
    twice = repeats = unsent = 0
    for seat in bot.seats:
        distinct = {shown.text: {link.url for link in shown.links} for shown in seat.screen}
        twice += len(seat.screen) - len(distinct)
        sent = Counter(url for urls in distinct.values() for url in urls)
        repeats += sum(count - 1 for count in sent.values())
        unsent += len(texts.keys() - sent.keys())
    return {
        "articles": len(texts),
        "messages": sum(len(seat.screen) for seat in bot.seats),
        "unknown_outcomes": int(unknown),
        "messages_sent_twice": twice,
        "articles_lost": len(texts.keys() - stored.keys()),
        "articles_doubled": len(rows) - len(stored),
        "articles_unfinished": sum(
            (text, stage, found) != (texts[url], "ready", 1) for url, text, stage, found in rows
        ),
        "stories_missed": unsent,
        "repeats": repeats + max(0, twice - int(unknown)),
        "database": bot.query("PRAGMA integrity_check")[0][0],
        "tracebacks": bot.tracebacks,
    }
