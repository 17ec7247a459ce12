"""The fitted part of answering: which sentence is likeliest to answer, and whether any does.

Each step is a weighted sum. `tests/benchmarks/fit_answers.py` fits the weights.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from pipeline.answers.candidates import FEATURES, column
from pipeline.answers.passages import Table
from pipeline.answers.question import Question

RANKING = (*FEATURES, "read")
_READ_SCALE = 4  # Brings the reranker's log-odds near the size of the other signs.


@cache
def fitted() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(
        (files("pipeline.answers") / "weights.json").read_bytes()
    )
    return weights


def with_reading(rows: Table, read: Table) -> Table:
    return np.column_stack([rows, read / _READ_SCALE])


def ranking(rows: Table, weights: Mapping[str, float]) -> Table:
    """Of rows with or without the reranker's column."""
    scores: Table = rows @ np.array([weights[name] for name in RANKING[: rows.shape[1]]])
    return scores


def verdict_signs(question: Question, rows: Table, is_foreign: bool) -> dict[str, float]:
    """Of the shortlist's rows, best first. Both the reranker and word overlap run lower across languages."""
    surroundings = float(column(rows, "with_surroundings").max())
    return {
        "bias": 1.0,
        "read": float(rows[:, -1].max()) if rows.shape[1] == len(RANKING) else 0.0,
        "held": 2 * float(column(rows, "held").max()),
        "surroundings": 2 * surroundings,
        "in_article": 2 * float(column(rows, "in_article")[0]),
        "kind": float(question.kind != "name" and column(rows, "kind")[0]),
        "words": math.log1p(len(question.concepts)),
        "foreign": 3.0 * is_foreign,
        "chinese": 3.0 * (question.language == "zh" and not is_foreign),
    }


def log_odds(signs: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weight * signs[name] for name, weight in weights.items())


def chances(scores: Table) -> Table:
    """Shares of 1."""
    raised = np.exp(scores - scores.max())
    shares: Table = raised / raised.sum()
    return shares
