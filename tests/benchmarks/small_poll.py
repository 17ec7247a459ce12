"""What a poll with ten new items costs a running process, with 300,000 articles stored and 10,000 open.

The open articles and the new ones are real. The closed ones are copies, cut to a teaser's length.
"""

from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from sqlalchemy import text

from bot.conversation.access import ensure_terminal
from config.settings import Settings
from pipeline.app import App
from storage.queries.messaging import chats
from storage.tables.articles import Article
from storage.tables.feeds import Feed, Subscription
from storage.tables.row import utc_now
from tests.benchmarks.yardstick.newsstand import Newsstand, item, paragraphs, rss
from tests.benchmarks.yardstick.tasks import mixed
from tests.support.article_seeder import ArticleSeeder

OPEN, COPIES, POLLS, NEW = 10_000, 29, 12, 10
_CHANGED = {
    "id": "id + :shift",
    "identity": "lower(hex(randomblob(16)))",
    "url": "url || '/' || :shift",
    "content_hash": "content_hash || :shift",
    "story_id": "story_id + :shift",
    "original_id": "original_id + :shift",
    "text": "substr(text, 1, 300)",
    **dict.fromkeys(("published", "seen_at", "fresh_at", "ready_at"), ":then"),
}


def run(data: Path) -> dict:
    articles = mixed(data / "corpora/load-mixed", OPEN + POLLS * NEW)
    with TemporaryDirectory() as home:
        fill(Path(home), articles[:OPEN])
        return measure(Path(home), articles[OPEN:])


def fill(home, articles):
    with App(Settings(home=home)) as app:
        ensure_terminal(app.db)
        seeder = ArticleSeeder(app)
        seeder.file_all([(f"Outlet {n % 200}", a["title"], a["text"]) for n, a in enumerate(articles)], 1)
        seeder.fold()
        columns = [column.name for column in Article.__table__.columns]
        statements = (
            f"INSERT INTO story (id, created_at) SELECT id + :shift, :then FROM story WHERE id <= {OPEN}",
            f"INSERT INTO article ({', '.join(columns)}) SELECT"
            f" {', '.join(_CHANGED.get(name, name) for name in columns)} FROM article WHERE id <= {OPEN}",
            "INSERT INTO fulltext (rowid, title, body)"
            f" SELECT rowid + :shift, title, substr(body, 1, 100) FROM fulltext WHERE rowid <= {OPEN}",
        )
        for copy in range(1, COPIES + 1):
            values = {"shift": copy * OPEN, "then": f"{utc_now() - timedelta(days=12 * copy):%F %T.%f}"}
            with app.db.write() as session:
                for statement in statements:
                    session.connection().execute(text(statement), values)
        with app.db.write() as session:
            session.connection().execute(
                text("UPDATE article SET ready_at = fresh_at WHERE id <= :last"), {"last": OPEN}
            )


def measure(home, articles):
    stand, costs, items = Newsstand(), [], []
    site = stand.site("Wire")
    with App(Settings(home=home, allow_private_hosts=True)) as app:
        with app.db.write() as session:
            session.add(feed := Feed(key=site, url=f"{site}/feed.xml", read_at=utc_now()))
            session.flush()
            session.add(Subscription(chat_id=chats.TERMINAL_ID, feed_id=feed.id, pages="never"))
        for start in range(0, len(articles), NEW):
            new = articles[start : start + NEW]
            items = [
                *(item(a["title"], f"{site}/{a['id']}", paragraphs(a["text"]), 0) for a in new),
                *items[:NEW],
            ]
            stand.put(feed.url, rss("Wire", site, items))
            before = _cpu_seconds()
            assert app.ingester.fetch([feed.id]).new == NEW
            costs.append(_cpu_seconds() - before)
        megabytes = sum(process.memory_info().rss for process in _processes()) / 1e6
    later = costs[1:]
    return {
        "first_cpu_s": costs[0],
        "median_cpu_s": median(later),
        "most_cpu_s": max(later),
        "memory_mb": megabytes,
    }


def _processes():
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def _cpu_seconds():
    return sum(sum(process.cpu_times()[:2]) for process in _processes())
