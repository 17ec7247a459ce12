"""Seconds by the clock for a warm answer and a search, with 20,000 real articles stored.

python -m tests.benchmarks.answer_speed DATA_FOLDER

To keep it to a few minutes, the articles are put in stories at random.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from sqlmodel import select

from config.settings import Settings
from pipeline.app import App
from pipeline.progress import no_progress
from pipeline.search.question import read_question
from pipeline.text.terms import terms
from storage.indexes import fulltext
from storage.tables.articles import Article
from tests.benchmarks.answers import SETS, rows, say
from tests.benchmarks.briefing_speed import fill

QUESTIONS_OF_A_SET = 50
COMMON_SEARCHES = ["trump", "中国", "new york", '"white house"', "英伟达", "人工智能 芯片", "people", "雨"]


def run(data: Path) -> dict:
    with tempfile.TemporaryDirectory() as home, App(Settings(home=Path(home))) as app:
        store(app, data)
        app.reranker.fetch(lambda: False)
        figures = {"reranker": app.reranker.is_ready, "index_cpu_s_an_article": index(app)}
        return figures | measure(app, data)


def store(app, data):
    fill(app, data)
    with app.db.write() as session:
        texts = session.exec(select(Article.id, Article.title, Article.text)).all()
        fulltext.index(
            session, (fulltext.IndexedText(i, terms(title), terms(text)) for i, title, text in texts)
        )


def index(app):
    start = time.process_time()
    done = app.passage_index.fill(no_progress, lambda: False)
    return (time.process_time() - start) / done


def questions(data):
    chance = random.Random(1)
    samples = (chance.sample(rows(data, name, "questions"), QUESTIONS_OF_A_SET) for name in SETS)
    return [row["question"] for sample in samples for row in sample]


def measure(app, data):
    asked = questions(data)
    words = [sorted((c.word for c in read_question(q).concepts), key=len)[-2:] for q in asked[::3]]
    say(app, "/ask Who won the election?")
    return {
        "answer": seconds(app, [f"/ask {question}" for question in asked]),
        "search": seconds(app, [f"/search {' '.join(pair)}" for pair in words]),
        "search_common_words": seconds(app, [f"/search {text}" for text in COMMON_SEARCHES]),
    }


def seconds(app, commands):
    times, cpu = [], time.process_time()
    for command in commands:
        start = time.perf_counter()
        say(app, command)
        times.append(time.perf_counter() - start)
    cpu = (time.process_time() - cpu) / len(times)
    return {"median_s": median(times), "p95_s": sorted(times)[int(len(times) * 0.95)], "mean_cpu_s": cpu}


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1]))))
