"""ROUGE of the built-in summaries beside each article's first three sentences."""

import time
from pathlib import Path
from statistics import mean

from pipeline.briefing.summary.extractive import summarise
from pipeline.briefing.summary.source_text import SourceText
from pipeline.labels.classify import classify
from pipeline.text.sentences import sentences
from tests.benchmarks.yardstick import tasks
from tests.benchmarks.yardstick.measures import f1, overlap

SETS = {"en": "summaries-en-writers", "zh": "summaries-zh-crud"}


def articles(data: Path, name: str) -> list[dict]:
    return tasks.rows(data / "corpora" / name / "articles.jsonl.gz")


def rouge(got: str, references: list[str], size: int) -> float:
    return mean(f1(*overlap(got, reference, size)) for reference in references)


def summary_of(row: dict) -> str:
    source = SourceText(0, row["title"], row["text"], classify(row["title"], row["text"]).kind)
    return " ".join(excerpt.text for excerpt in summarise([source], row["lang"]))


def figures(rows: list[dict], summaries: list[str]) -> dict:
    pairs = list(zip(summaries, rows, strict=True))
    scores = {f"rouge{n}": mean(rouge(got, row["summaries"], n) for got, row in pairs) for n in (1, 2)}
    return scores | {"characters": mean(map(len, summaries))}


def run(data: Path) -> dict:
    results = {}
    for language, name in SETS.items():
        rows = articles(data, name)
        start = time.process_time()
        summaries = [summary_of(row) for row in rows]
        took = (time.process_time() - start) / len(rows)
        results[language] = figures(rows, summaries) | {"cpu_ms": 1000 * took}
        results[f"{language}_first_three"] = figures(rows, [" ".join(sentences(r["text"])[:3]) for r in rows])
    return results
