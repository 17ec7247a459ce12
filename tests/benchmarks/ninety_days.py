"""Memory and disk over 90 simulated days. Alone: python -m tests.benchmarks.ninety_days [DAYS]"""

import asyncio
import json
import sys
from collections import Counter
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.upkeep.home_files import size_of
from tests.faults.deployment import PATIENCE, deployed
from tests.support.stand_ins.chat_server import until

FEEDS, POSTS_A_DAY, RETENTION_DAYS = 200, 40, 14
_LARGEST_TABLES = (
    "SELECT tbl_name, sum(pgsize) / 1000 FROM dbstat JOIN sqlite_master USING (name)"
    " GROUP BY 1 ORDER BY 2 DESC LIMIT 9"
)


def run(data: Path, days: int = 90) -> dict:
    with TemporaryDirectory() as folder:
        return asyncio.run(_live(Path(folder, "home"), days))


async def _live(home, days):
    samples = {}
    async with deployed(home, outlets=FEEDS, chats=2, retention_days=RETENTION_DAYS, tick_seconds=0.3) as bot:
        bot.next_morning(POSTS_A_DAY)
        bot.start()
        for day in range(1, days + 1):
            assert await bot.day_done()
            await until(lambda: _is_idle(bot), "idle work", PATIENCE)
            if day == 1 or day % 5 == 0 or day == days:
                samples[day] = _sample(bot)
                print(day, samples[day], file=sys.stderr, flush=True)
            if day < days:
                bot.next_morning(POSTS_A_DAY)
        sent = Counter(url for shown in bot.seats[0].screen for url in {link.url for link in shown.links})
        return {
            "feeds": FEEDS,
            "posts": len(bot.posts),
            "retention_days": RETENTION_DAYS,
            "by_day": samples,
            "links_sent": len(sent),
            "repeats": sum(sent.values()) - len(sent),
            "tracebacks": bot.tracebacks,
            "cpu_seconds": round(sum(sum(process.cpu_times()[:4]) for process in bot.family())),
        }


def _is_idle(bot):
    """Every passage has its vector, and retention has had its turn."""
    stamp = bot.home / "upkeep.txt"
    overdue = f"{bot.now - timedelta(days=2):%F}"
    return (
        stamp.exists()
        and stamp.read_text() > overdue
        and not bot.query(
            "SELECT 1 FROM article WHERE content_hash NOT IN (SELECT content_hash FROM passagevector)"
        )
    )


def _sample(bot):
    def megabytes(count):
        return round(count / 1e6, 1)

    return {
        "articles": bot.query("SELECT count(*) FROM article")[0][0],
        "memory_mb": megabytes(sum(process.memory_info().rss for process in bot.family())),
        "database_mb": megabytes((bot.home / "daybrief.db").stat().st_size),
        "largest_tables_kb": dict(bot.query(_LARGEST_TABLES)),
        "chroma_mb": megabytes(size_of(bot.home / "chroma")),
        "home_mb": megabytes(size_of(bot.home)),
    }


if __name__ == "__main__":
    print(json.dumps(run(Path(), *map(int, sys.argv[1:]))))
