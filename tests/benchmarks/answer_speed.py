"""Seconds by the clock for a warm answer and a search, with 20,000 real articles stored.

The articles are put in stories at random. Their passage vectors are real, and take most of the run.
"""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from sqlmodel import select

from config.settings import Settings
from pipeline.answers.meaning import PassageIndex
from pipeline.answers.question import read_question
from pipeline.answers.reranker import Reranker
from pipeline.newsroom import Newsroom, no_progress
from pipeline.text.terms import terms
from storage import fulltext
from storage.tables.articles import Article
from tests.benchmarks.answers import SETS, rows, say
from tests.benchmarks.briefing_speed import fill

QUESTIONS_OF_A_SET = 50
COMMON_SEARCHES = ["trump", "中国", "new york", '"white house"', "英伟达", "人工智能 芯片", "people", "雨"]


def run(data: Path) -> dict:
    with tempfile.TemporaryDirectory() as home, Newsroom(Settings(home=Path(home))) as room:
        store(room, data)
        room.part(Reranker).fetch(lambda: False)
        start = time.process_time()
        room.part(PassageIndex).fill(no_progress, lambda: False)
        return {"index_cpu_s": time.process_time() - start} | measure(room, data)


def store(room, data):
    fill(room, data)
    with room.db.write() as session:
        texts = session.exec(select(Article.id, Article.title, Article.text)).all()
        fulltext.index(session, (fulltext.Entry(i, terms(title), terms(text)) for i, title, text in texts))


def measure(room, data):
    chance = random.Random(1)
    questions = [
        row["question"]
        for name in SETS
        for row in chance.sample(rows(data, name, "questions"), QUESTIONS_OF_A_SET)
    ]
    words = [sorted((c.word for c in read_question(q).concepts), key=len)[-2:] for q in questions[::3]]
    say(room, "/ask Who won the election?")
    return {
        "answer": seconds(room, [f"/ask {question}" for question in questions]),
        "search": seconds(room, [f"/search {' '.join(pair)}" for pair in words]),
        "search_common_words": seconds(room, [f"/search {text}" for text in COMMON_SEARCHES]),
        "memory_mb": psutil.Process().memory_info().rss // 2**20,
    }


def seconds(room, commands):
    times, cpu = [], time.process_time()
    for command in commands:
        start = time.perf_counter()
        say(room, command)
        times.append(time.perf_counter() - start)
    cpu = (time.process_time() - cpu) / len(times)
    return {"median_s": median(times), "p95_s": sorted(times)[int(len(times) * 0.95)], "mean_cpu_s": cpu}
