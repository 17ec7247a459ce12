"""The fitted part of answering: which sentence is likeliest to answer, and whether any does.

Each step is a weighted sum. `tests/benchmarks/fit_answers.py` fits the weights, a set for each reader.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from pipeline.answers.candidates import FEATURES, Look, column
from pipeline.answers.passages import Table
from pipeline.answers.question import Question

Weights = Mapping[str, float]


@cache
def fitted() -> Mapping[str, Weights]:
    weights: dict[str, Weights] = json.loads((files("pipeline.answers") / "weights.json").read_bytes())
    return weights


def scores(look: Look, weights: Weights, read: Table | None = None) -> Table:
    """The log of each sentence's chance of being the answer, but for a constant."""
    unread: Table = look.rows @ np.array([weights[name] for name in FEATURES]) + look.priors
    return unread if read is None else unread + weights["read"] * read


def verdict_signs(question: Question, look: Look, read: Table, best: int) -> dict[str, float]:
    """Both the readers and word overlap run lower across languages."""
    row = dict(zip(FEATURES, look.rows[best].tolist(), strict=True))
    is_foreign = look.passages[best].document.language != question.language
    return {
        "bias": 1.0,
        "read": float(read.max()),
        "held": 2 * float(column(look.rows, "held").max()),
        "surroundings": 2 * float(column(look.rows, "with_surroundings").max()),
        "in_article": 2 * row["in_article"],
        "measure": (4 * row["measure"] - 2) * bool(question.measures),
        "other_year": 2 * row["other_year"],
        "words": math.log1p(len(question.concepts)),
        "foreign": 3.0 * is_foreign,
        "chinese": 3.0 * (question.language == "zh" and not is_foreign),
    }


def log_odds(signs: Weights, weights: Weights) -> float:
    return sum(weight * signs[name] for name, weight in weights.items())


def chances(scores: Table) -> Table:
    """Shares of 1."""
    raised = np.exp(scores - scores.max())
    shares: Table = raised / raised.sum()
    return shares
