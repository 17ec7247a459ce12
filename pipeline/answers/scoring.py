"""The fitted part of answering: which sentence is likeliest to answer, and whether any does.

Each step is a weighted sum. `tests/training/fit_answers.py` fits the weights, a set for each reader.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from pipeline.answers.candidates import FEATURES, Candidates, column
from pipeline.search.passages import Passage, Table
from pipeline.search.question import VAGUE, Question

Weights = Mapping[str, float]


@cache
def fitted() -> Mapping[str, Weights]:
    weights: dict[str, Weights] = json.loads((files("pipeline.answers") / "weights.json").read_bytes())
    return weights


def scores(candidates: Candidates, weights: Weights, read: Table | None = None) -> Table:
    """The log of each sentence's chance of being the answer, but for a constant."""
    unread: Table = candidates.rows @ np.array([weights[name] for name in FEATURES]) + candidates.priors
    return unread if read is None else unread + weights["read"] * read


def verdict_signs(question: Question, candidates: Candidates, read: Table, best: int) -> dict[str, float]:
    """Readers and word overlap run lower across languages. A short question has no word to spare."""
    row = dict(zip(FEATURES, candidates.rows[best].tolist(), strict=True))
    is_foreign = candidates.passages[best].document.language != question.language
    is_chinese = question.language == "zh" and not is_foreign
    brevity = 4 / (1 + len(question.concepts))
    return {
        "bias": 1.0,
        "read": float(read.max()),
        "held": 2 * float(column(candidates.rows, "held").max()),
        "surroundings": 2 * float(column(candidates.rows, "with_surroundings").max()),
        "in_article": 2 * row["in_article"],
        "measure": (4 * row["measure"] - 2) * bool(question.measures),
        "other_year": 2 * row["other_year"],
        "words": math.log1p(len(question.concepts)),
        "foreign": 3.0 * is_foreign,
        "chinese": 3.0 * is_chinese,
        "short_foreign": 3 * brevity * is_foreign,
        "short_chinese": 3 * brevity * is_chinese,
        "short_complete": 2 * brevity * _least_held(question, candidates.passages[best]),
    }


def _least_held(question: Question, passage: Passage) -> float:
    """1 if its article has every word of the question."""
    words = [concept for concept in question.concepts if concept.word not in VAGUE] or question.concepts
    return float(passage.sentences.holding(words, passage.document.language).max(axis=0).min(initial=1))


def log_odds(signs: Weights, weights: Weights) -> float:
    return sum(weight * signs[name] for name, weight in weights.items())


def chances(scores: Table) -> Table:
    """Shares of 1."""
    raised = np.exp(scores - scores.max())
    shares: Table = raised / raised.sum()
    return shares
