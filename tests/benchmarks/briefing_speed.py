"""CPU time of a briefing and of the reading commands, with 20,000 fresh articles in the chat's feeds.

The articles are real and really classified. They are put in stories at random, so no model is loaded.
"""

import gc
import random
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from statistics import median

from sqlalchemy import insert, update

from bot.commands.news import scheduled
from bot.commands.spec import Role
from bot.conversation.access import ensure_terminal
from bot.conversation.dispatch import respond
from bot.messages.incoming import AT_THE_TERMINAL, TERMINAL, Incoming
from config.settings import Settings
from pipeline.app import App
from pipeline.briefing import chat_news
from pipeline.briefing.updates import history
from pipeline.ingest.identity import identity_of
from pipeline.labels.classify import classify
from pipeline.text.hashing import digest
from storage.queries.messaging import chats
from storage.tables.articles import Article, Stage
from storage.tables.feeds import Feed, Subscription
from storage.tables.row import utc_now
from tests.benchmarks.yardstick import tasks
from tests.support.reader import Reader

FEEDS = 400
RULES = (
    "/mute trump, mac, celebrity, 华为, 房地产",
    "/follow nvidia, climate, 芯片, 固态电池, interest rates",
)


def run(data: Path) -> dict:
    gc.set_threshold(20_000)  # As the `daybrief` command sets it.
    with tempfile.TemporaryDirectory() as home, App(Settings(home=Path(home))) as app:
        fill(app, data)
        return measure(app)


def fill(app, data):
    rows = tasks.rows(data / "corpora/load-mixed/articles.jsonl.gz")
    ensure_terminal(app.db)
    chance, now, articles = random.Random(1), utc_now(), []
    for number, row in enumerate(rows, 1):
        labels, url = classify(row["title"], row["text"]), f"https://example.org/{row['id']}"
        joins = articles and chance.random() < 0.35
        article = Article(
            id=number,
            feed_id=chance.randint(1, FEEDS),
            identity=identity_of(url),
            url=url,
            title=row["title"],
            text=row["text"],
            language=row["lang"],
            content_hash=digest(row["title"], row["text"]),
            stage=Stage.READY,
            fresh_at=now - timedelta(hours=20 * chance.random()),
            keywords=labels.keywords,
            kind=labels.kind,
            quality=labels.quality,
            junk=labels.junk or "",
            story_id=chance.choice(articles)["story_id"] if joins else number,
            original_id=number,
        )
        articles.append(article.model_dump())
    with app.db.write() as session:
        session.add_all(
            Feed(id=n, key=str(n), url=f"https://{n}.example.org/", title=f"Outlet {n}")
            for n in range(1, FEEDS + 1)
        )
        session.flush()
        session.add_all(Subscription(chat_id=chats.TERMINAL_ID, feed_id=n) for n in range(1, FEEDS + 1))
        session.connection().execute(insert(Article), articles)


def measure(app):
    with app.db.read() as session:
        chat = chats.terminal(session)

    def say(text):
        message = respond(app, chat, Incoming(TERMINAL, AT_THE_TERMINAL, text=text), Role.OWNER).message
        assert not message.failed, message.text()
        return message

    def seconds(work, forget=True):
        times = []
        for _ in range(3):
            if forget:
                chat_news._summary.cache_clear()
                history._whats_new.cache_clear()
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
        return {"median": round(median(times), 3), "first": round(times[0], 3)}

    top = say("/brief --dry-run").data["stories"][0]
    commands = [
        "/brief --dry-run",
        "/latest",
        "/latest --page 20",
        f"/story {top['id']}",
        f"/why {top['articles'][0]}",
        "/recap",
    ]
    figures = {
        command.split(" s")[0].split(" http")[0]: seconds(lambda c=command: say(c)) for command in commands
    }
    figures["/recap, summaries shared"] = seconds(lambda: say("/recap"), forget=False)
    figures["scheduled, summaries shared"] = seconds(lambda: scheduled.briefing(app, chat), forget=False)
    for rule in RULES:
        say(rule)
    for command in commands[:2]:
        figures[f"{command}, ten subjects"] = seconds(lambda c=command: say(c))
    say(f"{RULES[0]} --remove"), say(f"{RULES[1]} --remove")

    # The 30 largest stories are sent, and then the other half of their reports arrives.
    with app.db.write() as session:
        session.exec(update(Article).where(Article.id % 2 == 0).values(stage=Stage.TEXT))
    Reader(app, chat.id)("/brief --limit 30")
    with app.db.write() as session:
        session.exec(update(Article).values(stage=Stage.READY))
    figures["/brief --dry-run, 30 large stories go on"] = seconds(lambda: say("/brief --dry-run"))
    return figures
