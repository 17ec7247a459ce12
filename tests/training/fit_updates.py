"""Fits pipeline/briefing/updates/development.json, and prints its mistakes on stories left out of the fit.

python -m tests.training.fit_updates DATA
"""

import html
import json
import random
import re
import sys
import zlib
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.special import expit

from config.settings_file import load_settings
from pipeline.briefing.summary.source_text import SourceText
from pipeline.briefing.updates.development import meaning_signals, word_signals
from pipeline.briefing.updates.novelty import DOUBT, opening_of
from pipeline.briefing.updates.told import Told
from pipeline.models.embedder import Embedder
from tests.benchmarks.retellings import Pair, real_pairs, written_pairs
from tests.benchmarks.summaries import articles

# What each set's developments weigh in the fit, and its retellings likewise. An event of the days is
# labelled broadly, so some of its "retellings" are developments.
WORTH = {"real": 150, "written": 105, "days-en": 75, "days-zh": 22}
RIDGE, VECTOR_RIDGE = 0.3, 0.15
FOLDS = 5


def thread_pairs(data, name):
    """After an event's first reports, its next ones are retellings, and its thread's next event is news."""
    rows = {row["id"]: row for row in articles(data, name)}
    threads = defaultdict(list)
    for event in json.loads((data / "corpora" / name / "labels.json").read_bytes())["events"]:
        reports = [rows[at] for at in event["articles"] if at not in event["poor_leads"]]
        if len(reports) > 1:
            threads[event["thread"]].append(sorted(reports, key=lambda row: row["published"]))
    chance, pairs = random.Random(0), []
    for thread, events in threads.items():
        before = ()
        for event in sorted(events, key=lambda reports: reports[0]["published"]):
            reports = [(r["title"], html.unescape(re.sub("<[^>]+>", " ", r["html"])).strip()) for r in event]
            sent = min(chance.randint(1, 4), len(reports) - 1)
            told = tuple(map("\n\n".join, reports[:sent]))
            pairs += [Pair(told, *report, False, thread) for report in reports[sent : sent + 3]]
            pairs += [Pair(before, *report, True, thread) for report in reports[:4] if before]
            before = told
    return pairs


def signals_of(pair, embedder):
    told = Told(pair.told)
    opening = opening_of(SourceText(1, pair.title, pair.text), told)
    return word_signals(opening, told), *meaning_signals(opening, told, embedder)


def regress(rows, labels, worths, ridges):
    """Logistic regression by Newton's method."""
    weights = np.zeros(rows.shape[1])
    for _ in range(8):
        chances = expit(rows @ weights)
        curve = (rows.T * (worths * chances * (1 - chances))) @ rows + np.diag(ridges)
        weights -= np.linalg.solve(curve, rows.T @ (worths * (chances - labels)) + ridges * weights)
    return weights


def main(data, embedder):
    sets = {
        "real": real_pairs(data, {"tuning", "second"}),
        "written": written_pairs(Path(__file__).with_name("later_reports.txt")),
        **{name: thread_pairs(data, name) for name in ("days-en", "days-zh")},
    }
    pairs = [pair for each in sets.values() for pair in each]
    source = np.repeat(list(sets), [len(each) for each in sets.values()])
    labels = np.array([pair.is_development for pair in pairs])
    folds = np.array([zlib.crc32(pair.story.encode()) % FOLDS for pair in pairs])
    alike = (source[:, None] == source) & (labels[:, None] == labels)
    worths = np.array([WORTH[name] for name in source]) / alike.sum(axis=1)
    words, likenesses, vectors = zip(*(signals_of(pair, embedder) for pair in pairs), strict=True)

    model = {"embedder": embedder.name}
    both = [a | b for a, b in zip(words, likenesses, strict=True)]
    for way, signals, extra in (("by_words", words, [[]] * len(pairs)), ("by_meaning", both, vectors)):
        rows = np.hstack([[list(map(float, each.values())) for each in signals], extra])
        named = len(signals[0])
        ridges = np.where(np.arange(rows.shape[1]) < named, RIDGE, VECTOR_RIDGE)
        weights = regress(rows, labels, worths, ridges).round(3).tolist()
        model |= {way: dict(zip(signals[0], weights, strict=False)), "new_words": weights[named:]}
        odds = np.zeros(len(pairs))
        for out in (folds == fold for fold in range(FOLDS)):
            odds[out] = rows[out] @ regress(rows[~out], labels[~out], worths[~out], ridges)
        for bar in (DOUBT - 0.5, DOUBT, DOUBT + 0.5, 0):
            wrong = (odds > bar) != labels
            rates = {n: [wrong[(source == n) & (labels == x)].mean() for x in (True, False)] for n in sets}
            print(way, bar, *(f"{n}: {a:.0%} hidden, {b:.0%} shown;" for n, (a, b) in rates.items()))
    (files("pipeline.briefing.updates") / "development.json").write_text(json.dumps(model) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Embedder(load_settings()))
