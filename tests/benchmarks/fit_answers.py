"""Fits the weights in pipeline/answers/weights.json, and validates them on questions left out.

python -m tests.benchmarks.fit_answers DATA_FOLDER
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pipeline.answers import scoring
from pipeline.answers.candidates import FEATURES
from pipeline.answers.finding import SHORTLIST, Look, first_look, shortlisted, to_read
from pipeline.answers.narrowing import read_narrowing
from pipeline.answers.question import Question, read_question
from pipeline.answers.reranker import Reranker
from storage.archive import Bounds
from storage.tables.row import utc_now
from tests.benchmarks.answers import SETS, archive, demo_questions, holds, rows

FOLDS = 5
# What a wrongly answered question costs, where a wrongly declined one costs 1, were both equally common.
CAUTION = {"verdict": 0.7, "follow_up": 0.8}
SIGNS = {
    "verdict": ["bias", "read", "held", "surroundings", "in_article", "words", "foreign", "chinese"],
    "follow_up": ["bias", "read", "held", "in_article", "kind"],
}


@dataclass
class Example:
    part: str
    answerable: bool
    question: Question
    rows: np.ndarray  # Of every sentence retrieved.
    right: np.ndarray
    short: Look
    short_rows: np.ndarray  # With the reranker's column.
    short_right: np.ndarray


def examples(room, part, questions):
    for asked in questions:
        question = read_question(read_narrowing(asked["question"], utc_now(), {}, dates=False).rest)
        look = first_look(room, Bounds(1, story_ids=(asked["story"],) if "story" in asked else ()), question)
        short = shortlisted(look)
        short = short.only(range(min(SHORTLIST, len(short.passages))))
        read = room.part(Reranker).score(to_read(question, short, "story" in asked))
        if look.passages:
            right, short_right = (np.array([is_right(p, asked) for p in x.passages]) for x in (look, short))
            both = scoring.with_reading(short.rows, read)
            yield Example(part, asked["answerable"], question, look.rows, right, short, both, short_right)


def is_right(passage, asked):
    in_article = "articles" not in asked or passage.document.url.rpartition("/")[2] in asked["articles"]
    return in_article and holds(passage.text, asked)


def fit_ranking(lists, names, shrink):
    """Makes the right sentences of each list together as likely as it can."""
    lists = [(rows, right) for rows, right in lists if right.any()]
    table, right = (np.concatenate(parts) for parts in zip(*lists, strict=True))
    owner = np.repeat(np.arange(len(lists)), [len(rows) for rows, _ in lists])

    def loss(weights):
        raised = np.exp(table @ weights)
        total, good = np.bincount(owner, raised), np.bincount(owner, raised * right)
        slope = table.T @ (raised / total[owner] - raised * right / good[owner]) / len(lists)
        return np.log(total / good).mean() + shrink * weights @ weights / 2, slope + shrink * weights

    return named(names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x)


def judged(example, weights, is_read):
    """The verdict's signs, and whether one of the best three sentences is right."""
    rows = example.short_rows if is_read else example.short.rows
    order = np.argsort(-scoring.ranking(rows, weights["read" if is_read else "first"]))
    is_foreign = example.short.passages[order[0]].document.language != example.question.language
    return scoring.verdict_signs(example.question, rows[order], is_foreign), example.short_right[
        order[:3]
    ].any()


def fit_verdict(examples, weights, kind, is_read):
    """A logistic regression in which each set counts alike."""
    names = SIGNS[kind]
    table = np.array([[judged(e, weights, is_read)[0][name] for name in names] for e in examples])
    truth = np.array([e.answerable for e in examples])
    groups = [(e.part, e.answerable) for e in examples]
    share = np.array([(1 if group[1] else CAUTION[kind]) / groups.count(group) for group in groups])
    share /= share.sum()
    shrink = np.array([0.005 * (name != "bias") for name in names])

    def loss(w):
        odds = table @ w
        value = share @ (np.logaddexp(0, odds) - truth * odds) + shrink @ w**2 / 2
        return value, table.T @ (share * (expit(odds) - truth)) + shrink * w

    return named(names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x)


def fit(examples):
    weights = {
        "first": fit_ranking([(e.rows, e.right) for e in examples], FEATURES, 0.003),
        "read": fit_ranking([(e.short_rows, e.short_right) for e in examples], scoring.RANKING, 0.01),
    }
    for kind in SIGNS:
        chosen = [e for e in examples if verdict_of(e) == kind]
        weights[kind] = fit_verdict(chosen, weights, kind, is_read=True)
        weights[f"{kind}_unread"] = fit_verdict(chosen, weights, kind, is_read=False)
    return weights


def verdict_of(example):
    return "follow_up" if example.part == "follow_ups" else "verdict"


def named(names, values):
    return {name: round(float(value), 3) for name, value in zip(names, values, strict=True)}


def validate(examples):
    """Each fifth of the questions is judged by weights fitted on the rest."""
    outcomes = {}
    for fold in range(FOLDS):
        weights = fit([e for at, e in enumerate(examples) if at % FOLDS != fold])
        for example in examples[fold::FOLDS]:
            for suffix in ("", "_unread"):
                signs, right = judged(example, weights, not suffix)
                found = scoring.log_odds(signs, weights[verdict_of(example) + suffix]) >= 0
                figure = "right_in_three" if example.answerable else "declined"
                outcome = found and right if example.answerable else not found
                outcomes.setdefault((example.part + suffix, figure), []).append(outcome)
    for key, values in sorted(outcomes.items()):
        print(*key, round(np.mean(values), 3))


def main(data: Path) -> None:
    found = []
    for name in SETS:
        with archive(rows(data, name, "articles")) as room:
            found += examples(room, name, rows(data, name, "questions"))
    with archive(None) as room:
        for part, questions in demo_questions(room).items():
            found += examples(room, part, questions)
    validate(found)
    Path(scoring.__file__).with_name("weights.json").write_text(json.dumps(fit(found), indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
