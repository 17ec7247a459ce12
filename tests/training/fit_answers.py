"""Fits the weights in pipeline/answers/weights.json, and validates them on questions left out.

python -m tests.training.fit_answers DATA_FOLDER

The weights in use choose the shortlists that the readers' weights are fitted on, so after a change of
features give the new ones a weight of 0 and run it twice.
"""

import json
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pipeline.answers import rerank, scoring
from pipeline.answers.candidates import FEATURES, Candidates
from pipeline.answers.extractive import answer_from
from pipeline.answers.scope import read_scope
from pipeline.answers.sentence_ranking import (
    FIRST_READ,
    SHORTLIST,
    SURE,
    first_ranking,
    follows_up,
    judge,
    shortlisted,
)
from pipeline.answers.spelling import respelled
from pipeline.search.question import Question, read_question
from storage.queries.reader.archive import Bounds
from storage.tables.row import utc_now
from tests.benchmarks.answers import SETS, archive, demo_questions, holds, rows

FOLDS = 5
READERS = (rerank.RERANKER, rerank.EMBEDDER)
MOST_SENTENCES = 150  # Of a question, for the first ranking.
# What a wrongly answered question costs, where a wrongly declined one costs 1, were both equally common.
CAUTION = {"verdict": 0.63, "follow_up": 0.8}
SIGNS = {
    "verdict": "bias read surroundings in_article measure other_year words foreign chinese"
    " short_foreign short_chinese",
    "follow_up": "bias read held measure",
}


@dataclass
class Example:
    part: str
    asked: dict
    question: Question
    is_follow_up: bool
    rows: np.ndarray
    right: np.ndarray
    short: Candidates
    short_right: np.ndarray
    read: dict[str, np.ndarray]  # By reader.


def examples(app, part, questions):
    for asked in questions:
        with app.db.read() as session:
            text = respelled(session, 1, asked["question"])
        question = read_question(read_scope(text, utc_now(), {}, dates=False).rest)
        bounds = Bounds(1, story_ids=(asked["story"],) if "story" in asked else ())
        candidates, is_follow_up = (
            first(first_ranking(app.retriever, bounds, question), MOST_SENTENCES),
            follows_up(bounds, question),
        )
        if candidates.passages and question.concepts:  # A bare "why?" is decided by rule.
            short = first(shortlisted(candidates), SHORTLIST)
            read = {
                reader: app.sentence_reader.read(reader, question, short, is_follow_up) for reader in READERS
            }
            right, short_right = (
                np.array([is_right(p, asked) for p in x.passages]) for x in (candidates, short)
            )
            yield Example(
                part, asked, question, is_follow_up, candidates.rows, right, short, short_right, read
            )


def first(candidates, count):
    return candidates.only(range(min(count, len(candidates.passages))))


def is_right(passage, asked):
    in_article = "articles" not in asked or passage.document.url.rpartition("/")[2] in asked["articles"]
    return in_article and holds(passage.text, asked)


def fit_ranking(lists, names, shrink):
    """Makes the right sentences of each list together as likely as it can. Each set counts alike."""
    parts, tables, rights = zip(*(one for one in lists if one[2].any()), strict=True)
    table, right, sizes = np.concatenate(tables), np.concatenate(rights), Counter(parts)
    owner = np.repeat(np.arange(len(parts)), [len(rows) for rows in tables])
    share = np.array([1 / sizes[part] / len(sizes) for part in parts])

    def loss(weights):
        raised = np.exp(table @ weights)
        total, good = np.bincount(owner, raised), np.bincount(owner, raised * right)
        slope = table.T @ (share[owner] * raised * (1 / total[owner] - right / good[owner]))
        return share @ np.log(total / good) + shrink * weights @ weights / 2, slope + shrink * weights

    return minimised(loss, names)


def fit_verdict(examples, reader, ranking, kind):
    """A logistic regression in which each set counts alike."""
    names, table = SIGNS[kind].split(), []
    if (reader, kind) == (rerank.EMBEDDER, "verdict"):
        names.append("short_complete")  # The reranker sees for itself that a word is missing.
    for e in examples:
        best = scoring.scores(e.short, ranking, e.read[reader]).argmax()
        signs = scoring.verdict_signs(e.question, e.short, e.read[reader], best)
        table.append([signs[name] for name in names])
    table, groups = np.array(table), [(e.part, e.asked["answerable"]) for e in examples]
    truth, sizes = np.array([answerable for _, answerable in groups]), Counter(groups)
    share = np.where(truth, 1, CAUTION[kind]) / [sizes[group] for group in groups]
    share /= share.sum()
    shrink = np.array([0.005 * (name != "bias") for name in names])

    def loss(w):
        odds = table @ w
        value = share @ (np.logaddexp(0, odds) - truth * odds) + shrink @ w**2 / 2
        return value, table.T @ (share * (expit(odds) - truth)) + shrink * w

    return minimised(loss, names)


def minimised(loss, names):
    values = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(value), 3) for name, value in zip(names, values, strict=True)}


def fit_readers(examples):
    weights = {}
    for reader in READERS:
        lists = [(e.part, np.column_stack([e.short.rows, e.read[reader]]), e.short_right) for e in examples]
        weights[reader] = fit_ranking(lists, [*FEATURES, "read"], 0.003)
        for kind in SIGNS:
            chosen = [e for e in examples if ("story" in e.asked) == (kind == "follow_up")]
            weights[f"{reader}_{kind}"] = fit_verdict(chosen, reader, weights[reader], kind)
    return weights


def validate(examples):
    """Each fifth of the questions is answered with readers' weights fitted on the rest."""
    outcomes = defaultdict(lambda: defaultdict(list))
    for fold in range(FOLDS):
        weights = fit_readers([e for at, e in enumerate(examples) if at % FOLDS != fold])
        for e, reader in ((e, reader) for e in examples[fold::FOLDS] for reader in READERS):
            finding = judge(e.question, e.short, e.read[reader][:FIRST_READ], reader, e.is_follow_up, weights)
            if finding.odds < SURE:
                finding = judge(e.question, e.short, e.read[reader], reader, e.is_follow_up, weights)
            quotes = [citation.quote for citation in answer_from(e.question, finding).citations]
            figures = outcomes[reader, e.part]
            if e.asked["answerable"]:
                figures["right"].append(holds(" ".join(quotes), e.asked))
                figures["right_first"].append(holds("".join(quotes[:1]), e.asked))
            else:
                figures["declined"].append(not quotes)
    for key, figures in sorted(outcomes.items()):
        print(*key, *(f"{name} {np.mean(values):.3f}" for name, values in sorted(figures.items())))


def save(examples):
    weights = {"first": fit_ranking([(e.part, e.rows, e.right) for e in examples], FEATURES, 0.003)}
    path = Path(scoring.__file__).with_name("weights.json")
    path.write_text(json.dumps(weights | fit_readers(examples), indent=1) + "\n")


def main(data: Path) -> None:
    found = []
    for name in SETS:
        with archive(rows(data, name, "articles")) as app:
            found += examples(app, name, rows(data, name, "questions"))
    with archive(None, indexed=False) as app:  # As `daybrief demo` has it.
        for part, questions in demo_questions(app).items():
            found += examples(app, part, questions)
    validate(found)
    save(found)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
