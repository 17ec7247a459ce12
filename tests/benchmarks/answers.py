"""Right answers and rightly declined questions: of the archive, and of one story.

demo_questions.csv holds everyday questions on the demo's articles. They are model-written and model-labelled.
"""

import csv
import re
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

from sqlmodel import select

from bot.commands.spec import Role
from bot.conversation.access import ensure_terminal
from bot.conversation.dispatch import respond
from bot.messages.incoming import AT_THE_TERMINAL, TERMINAL, Incoming
from config.settings import Settings
from pipeline.app import App
from pipeline.progress import no_progress
from storage.queries.messaging import chats
from storage.tables.articles import Article
from tests.benchmarks.yardstick import tasks
from tests.benchmarks.yardstick.measures import contains
from tests.support.stand_ins.sites import Post, Sites

SETS = ("questions-en-realtime", "questions-zh-rgb", "questions-cross-xquad")
CHARACTERS_READ = 700


def run(data: Path, **settings) -> dict:
    results = {}
    for name in SETS:
        with archive(rows(data, name, "articles"), **settings) as app:
            results[name] = figures(app, rows(data, name, "questions"))
    with archive(None, indexed=False, **settings) as app:  # As `daybrief demo` has it.
        results |= {part: figures(app, questions) for part, questions in demo_questions(app).items()}
    return results


def rows(data, name, kind):
    return tasks.rows(data / "corpora" / name / f"{kind}.jsonl.gz")


def demo_questions(app):
    """By part: those asked of the archive, and those asked of one story."""
    with app.db.read() as session:
        stories = dict(session.exec(select(Article.title, Article.story_id)).all())
    parts = {"demo": [], "follow_ups": []}
    with (Path(__file__).parent / "demo_questions.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            asked = {"question": row["question"], "answers": [row["answer"]], "evidence": []}
            asked["answerable"] = bool(row["answer"])
            if row["headline"]:
                asked["story"] = next(story for title, story in stories.items() if row["headline"] in title)
            parts["follow_ups" if row["headline"] else "demo"].append(asked)
    return parts


@contextmanager
def archive(articles, indexed=True, **settings):
    """A home that has read these articles, or else the demo's, from loopback feeds."""
    sites = Sites()
    if articles is None:
        urls = sites.samples()
    else:
        posts = [Post(row["title"], row["text"], slug=row["id"]) for row in articles]
        urls = [sites.feed(f"Outlet {at}", posts[at : at + 50]) for at in range(0, len(posts), 50)]
    with (
        tempfile.TemporaryDirectory() as home,
        App(Settings(home=Path(home), allow_private_hosts=True, **settings)) as app,
    ):
        ensure_terminal(app.db)
        say(app, f"/add {' '.join(urls)}")
        app.ingester.fetch(None)
        sites.close()
        if indexed:
            app.indexes.fill(no_progress, lambda: False)
        yield app


def say(app, text, **options):
    with app.db.read() as session:
        chat = chats.terminal(session)
    incoming = Incoming(TERMINAL, AT_THE_TERMINAL, text=text, options=options)
    message = respond(app, chat, incoming, Role.OWNER).message
    assert not message.failed, message.text()
    return message


def holds(text, question):
    """Whether a gold answer or evidence sentence stands in the text, whatever the case and punctuation."""
    return any(contains(text, gold) for gold in question["answers"] + question["evidence"])


def figures(app, questions):
    right, declined, seconds = [], [], []
    for question in questions:
        options = {"story": f"s{question['story']}"} if "story" in question else {}
        start = time.perf_counter()
        answer = say(app, f"/ask {question['question']}", **options).data
        seconds.append(time.perf_counter() - start)
        if question["answerable"]:
            shown = re.sub(r"\[\d+\]", "", answer["text"])[:CHARACTERS_READ]
            right.append(answer["found"] and holds(shown, question))
        else:
            declined.append(not answer["found"])
    return {"right": mean(right), "declined": mean(declined), "median_s": median(seconds)}
