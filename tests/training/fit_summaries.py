"""Fits the weights in pipeline/briefing/summary/salience.json, and cross-validates them by article.

Usage: python -m tests.training.fit_summaries DATA
"""

import json
import sys
from pathlib import Path
from statistics import mean

import numpy as np

from pipeline.briefing.summary import salience
from pipeline.briefing.summary.source_text import SourceText
from tests.benchmarks.summaries import SETS, articles, figures, summary_of
from tests.benchmarks.yardstick.measures import shingles

FOLDS = 5
SHRINK = 4.0


def examples(row: dict) -> list[tuple[dict, float, float]]:
    """Each sentence's features, the share of it that the references hold, and its weight in the fit."""
    golds = [(size, shingles(reference, size)) for reference in row["summaries"] for size in (1, 2)]
    found = []
    for sentence in salience.read(SourceText(0, row["title"], row["text"])):
        ours = {size: shingles(sentence.excerpt.text, size) for size in (1, 2)}
        share = mean((ours[size] & gold).total() / max(ours[size].total(), 1) for size, gold in golds)
        found.append((sentence.features, share, sentence.length))
    return found


def regress(rows: list[dict], prior: dict | None = None) -> dict:
    """Logistic regression by Newton's method, drawn towards `prior`."""
    features, shares, lengths = zip(*(example for row in rows for example in row["examples"]), strict=True)
    names = list(features[0])
    x = np.array([[f[name] for name in names] for f in features], dtype=float)
    weight = np.array(lengths) / np.mean(lengths)
    centre = np.array([prior[name] if prior else 0.0 for name in names])
    pull = np.array([1e-6 if name == "constant" else SHRINK for name in names])
    w = np.zeros(len(names))
    for _ in range(12):
        p = 1 / (1 + np.exp(-x @ w))
        slope = x.T @ (weight * (p - shares)) + pull * (w - centre)
        w -= np.linalg.solve((x.T * (weight * p * (1 - p))) @ x + np.diag(pull), slope)
    return dict(zip(names, w.round(3).tolist(), strict=True))


def fit(sets: dict) -> dict:
    # The English set is small, so it starts from what the Chinese one taught.
    chinese = regress(sets["zh"])
    return {"en": regress(sets["en"], chinese), "zh": chinese}


def main(data: Path) -> None:
    sets = {language: articles(data, name) for language, name in SETS.items()}
    for row in (row for rows in sets.values() for row in rows):
        row["examples"] = examples(row)
    for fold in range(FOLDS):
        training = {lang: [r for n, r in enumerate(rows) if n % FOLDS != fold] for lang, rows in sets.items()}
        salience.weights().update(fit(training))
        for row in (row for rows in sets.values() for row in rows[fold::FOLDS]):
            row["held_out"] = summary_of(row)
    for language, rows in sets.items():
        print(language, "held out:", figures(rows, [row["held_out"] for row in rows]))
    Path(salience.__file__).with_suffix(".json").write_text(json.dumps(fit(sets), indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
