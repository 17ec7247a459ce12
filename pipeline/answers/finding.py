"""Ranks the sentences that might answer a question, and decides whether one does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pipeline.answers.candidates import column, describe
from pipeline.answers.passages import Passage, Table
from pipeline.answers.question import Question, read_question
from pipeline.answers.reranker import Reranker
from pipeline.answers.retrieval import retrieve
from pipeline.answers.scoring import chances, fitted, log_odds, ranking, verdict_signs, with_reading
from pipeline.newsroom import Newsroom
from storage.archive import Bounds

# Reading is most of the cost, so the rest of the shortlist is read only if its head leaves doubt.
FIRST_READ, SHORTLIST = 6, 14
SURE = 0.4
MOST_KEPT = 40
SHORT_QUESTION = 3  # Concepts.
FOCUS_REACH = 2  # Sentences on either side of a quote.
# These are set by judgement: the labelled questions have no dates or quotes, and no story in two languages.
_AGE_PENALTY, _FOCUS_BONUS, _TRANSLATION_PENALTY = 0.25, 1.5, 1.5
_ON_TOPIC = 0.4
_HEADLINE_HELPS = 0.2


class Scored(NamedTuple):
    passage: Passage
    chance: float  # That it is the one that answers, if any does.
    is_on_topic: bool


@dataclass(frozen=True)
class Finding:
    ranked: Sequence[Scored] = ()
    found: bool = False

    @property
    def share_of_best_story(self) -> float:
        story_id = self.ranked[0].passage.document.story_id
        return sum(chance for passage, chance, _ in self.ranked if passage.document.story_id == story_id)


class Look(NamedTuple):
    """Sentences, best first, with their signs and what is known in their favour beforehand."""

    passages: list[Passage]
    rows: Table
    priors: Table

    def only(self, places: Sequence[int]) -> "Look":
        return Look([self.passages[at] for at in places], self.rows[list(places)], self.priors[list(places)])


def find(
    room: Newsroom, bounds: Bounds, question: Question, subject: str = "", focus: Sequence[Passage] = ()
) -> Finding:
    """`subject` is the headline or quote that it is asked of, and `focus` the quoted passages."""
    is_follow_up = bounds.is_subject and 0 < len(question.concepts) <= SHORT_QUESTION
    is_bare = not question.concepts
    if is_bare:
        # "And why?" asks it of the subject, and only a sentence that gives a reason can answer.
        question = replace(read_question(f"{question.text} {subject}"), kind=question.kind)
    look = first_look(room, bounds, question, focus)
    if is_bare and question.kind:
        look = look.only(np.flatnonzero(column(look.rows, "kind")).tolist())
    look = shortlisted(look)
    if not look.passages:
        return Finding()

    reranker = room.part(Reranker)
    verdict = "follow_up" if is_follow_up else "verdict"
    if reranker.is_ready:
        read, pairs = np.zeros(0), to_read(question, look, is_follow_up)
        for count in (FIRST_READ, SHORTLIST):
            read = np.concatenate([read, reranker.score(pairs[len(read) : count])])
            scores, odds = _judge(question, look, with_reading(look.rows[: len(read)], read), "read", verdict)
            if odds >= SURE:
                break
    else:
        scores, odds = _judge(question, look, look.rows[:SHORTLIST], "first", f"{verdict}_unread")

    shares = np.pad(chances(scores), (0, len(look.passages) - len(scores)))
    on_topic = np.maximum(column(look.rows, "in_article"), column(look.rows, "by_meaning") / 4) >= _ON_TOPIC
    order = np.argsort(-shares, kind="stable")
    ranked = [Scored(look.passages[at], float(shares[at]), bool(on_topic[at])) for at in order]
    return Finding(ranked, odds >= 0 or (is_bare and bool(question.kind)))


def first_look(room: Newsroom, bounds: Bounds, question: Question, focus: Sequence[Passage] = ()) -> Look:
    pool = retrieve(room, bounds, question, [passage.document.id for passage in focus])
    passages, rows = describe(question, pool)
    newest = max((document.published for document in pool.documents), default=None)
    told = {document.story_id for document in pool.documents if document.language == question.language}
    by_article = {
        d.id: -_AGE_PENALTY * np.log1p((newest - d.published).days)
        - _TRANSLATION_PENALTY * (d.language != question.language and d.story_id in told)
        for d in pool.documents
        if newest
    }
    priors = np.array([by_article[p.document.id] + _FOCUS_BONUS * is_near(p, focus) for p in passages])
    order = np.argsort(-(ranking(rows, fitted()["first"]) + priors), kind="stable")
    return Look(passages, rows, priors).only(order.tolist())


def shortlisted(look: Look) -> Look:
    """The best sentences, each wording once."""
    places: dict[str, int] = {}
    for at, passage in enumerate(look.passages):
        places.setdefault(passage.text, at)
        if len(places) == MOST_KEPT:
            break
    return look.only(list(places.values()))


def to_read(question: Question, look: Look, is_follow_up: bool) -> list[tuple[str, str]]:
    """The reranker knows only questions and passages that stand alone, so each gets the context it lacks."""
    gains = column(look.rows, "with_headline") - column(look.rows, "held")
    pairs = []
    for passage, gain in zip(look.passages, gains, strict=True):
        if is_follow_up:
            topic = " ".join(passage.document.keywords[:2])
            pairs.append((f"{topic} {question.text}", f"{topic} {passage.text}"))
        elif gain >= _HEADLINE_HELPS:
            headline = passage.sentences.texts[0][: 40 if passage.document.language == "zh" else 100]
            pairs.append((question.text, f"{headline} {passage.text}"))
        else:
            pairs.append((question.text, passage.text))
    return pairs


def is_near(passage: Passage, focus: Sequence[Passage]) -> bool:
    return any(
        quoted.document.id == passage.document.id and abs(quoted.first - passage.first) <= FOCUS_REACH
        for quoted in focus
    )


def _judge(question: Question, look: Look, rows: Table, ranker: str, verdict: str) -> tuple[Table, float]:
    scores = ranking(rows, fitted()[ranker]) + look.priors[: len(rows)]
    order = np.argsort(-scores)
    is_foreign = look.passages[order[0]].document.language != question.language
    return scores, log_odds(verdict_signs(question, rows[order], is_foreign), fitted()[verdict])
