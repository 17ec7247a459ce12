"""Works out what 100,000 feeds would need from the hosted benchmark's figures. It is not a run."""

import time
import tracemalloc

from sqlalchemy import text

from pipeline.app import App

DAY = 86_400
FEEDS, CHATS = 100_000, 20_000
ARTICLES_A_FEED_A_DAY, POLLS_A_FEED_A_DAY, OPEN_DAYS = 3, 12, 7
BYTES_A_VECTOR = 2200  # 384 floats, with their links and row.
PEAK = 3  # The busiest hours, against the day's average.


def cost_of_open_articles(app):
    """Each fold reads all open articles. Two sizes tell their cost from the fixed one."""

    def execute(statement):
        with app.db.write() as session:
            return session.execute(text(statement)).scalar()

    def fold_one(folder):
        last = "id = (SELECT max(id) FROM article)"
        execute(f"UPDATE article SET stage = 'indexed', story_id = NULL WHERE {last} RETURNING id")
        began = time.process_time()
        assert folder.clusterer.fold_pending() == 1
        return time.process_time() - began

    def costs():
        with App(app.settings) as folder:
            tracemalloc.start()
            fold_one(folder)
            tracemalloc.reset_peak()
            fold_one(folder)
            memory = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            count = execute("SELECT count(*) FROM article WHERE fresh_at > now() - interval '7 days'")
            return count, min(fold_one(folder) for _ in range(5)), memory

    fold_one(app)  # Imports are no part of either.
    many = costs()
    older = "id <= (SELECT max(id) * 0.8 FROM article)"
    execute(f"UPDATE article SET fresh_at = fresh_at - interval '30 days' WHERE {older} RETURNING id")
    count, seconds, memory = (large - small for large, small in zip(many, costs(), strict=True))
    return {"fold_microseconds_each": round(1e6 * seconds / count, 1), "bytes_each": round(memory / count)}


def sizing(figures):
    """An article is charged the poll that brought it, and every other poll is taken to be unchanged."""
    articles = FEEDS * ARTICLES_A_FEED_A_DAY
    daily = {
        "two_workers": articles,
        "unchanged_polls": FEEDS * POLLS_A_FEED_A_DAY - articles,
        "briefings": CHATS,
    }

    kept = ("two_workers", "briefings")  # An unchanged poll only replaces a row.

    def a_day(cost, phases=daily):
        return sum(cost(figures[name]) / figures[name]["count"] * daily[name] for name in phases)

    cores = {
        part: a_day(lambda phase, part=part: phase["cpu_seconds"][part]) / DAY
        for part in ("worker", "run", "postgres", "chroma")
    }
    open_articles, each = articles * OPEN_DAYS, figures["open_articles"]
    return {
        "cores_on_average": {part: round(share, 2) for part, share in cores.items()},
        "worker_cores_at_peak": round(PEAK * cores["worker"], 2),
        "write_turn_share_at_peak": round(PEAK * a_day(lambda phase: phase["write_turn_seconds"]) / DAY, 2),
        "open_articles": open_articles,
        "seconds_a_fold": round(open_articles * each["fold_microseconds_each"] / 1e6),
        "service_gb_for_open_articles": round(open_articles * each["bytes_each"] / 1e9, 1),
        "chroma_gb": round(open_articles * BYTES_A_VECTOR / 1e9, 1),
        "database_gb_a_day": round(a_day(lambda phase: phase["database_mb_added"], kept) / 1e3, 1),
        "minutes_to_brief_all_at_once": round(CHATS / figures["briefings"]["per_second"] / 60),
    }
