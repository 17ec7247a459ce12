"""Ranks the sentences that might answer a question, and decides whether one does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pipeline.answers import reading
from pipeline.answers.candidates import Look, column, describe
from pipeline.answers.passages import Passage, Table
from pipeline.answers.question import Question, read_question
from pipeline.answers.retrieval import retrieve
from pipeline.answers.scoring import Weights, chances, fitted, log_odds, scores, verdict_signs
from pipeline.newsroom import Newsroom
from storage.archive import Bounds

# Reading is most of the cost, so the rest of the shortlist is read only if its head leaves doubt.
FIRST_READ, SHORTLIST = 4, 8
SURE = 1.0
SHORT_QUESTION = 3  # Concepts.
FOCUS_REACH = 2  # Sentences on either side of a quote.
# These are set by judgement: the labelled questions have no dates or quotes, and no story in two languages.
_AGE_PENALTY, _FOCUS_BONUS, _TRANSLATION_PENALTY, _UNFIT_PENALTY = 0.25, 1.5, 2.5, 4


class Scored(NamedTuple):
    passage: Passage
    chance: float  # That it is the one that answers, if any does.
    nearness: float  # Of its article to the question, from 0 to 1.
    is_to_the_point: bool  # It has a word of the question that its headline lacks.
    has_figure: bool  # Of the sort that is asked for.


@dataclass(frozen=True)
class Finding:
    ranked: Sequence[Scored] = ()
    odds: float = -np.inf  # The log-odds that the answer is among them.

    @property
    def found(self) -> bool:
        return self.odds >= 0

    @property
    def share_of_best_story(self) -> float:
        story_id = self.ranked[0].passage.document.story_id
        return sum(scored.chance for scored in self.ranked if scored.passage.document.story_id == story_id)


def find(
    room: Newsroom, bounds: Bounds, question: Question, subject: str = "", focus: Sequence[Passage] = ()
) -> Finding:
    """`subject` is the headline, quote or question that it follows, and `focus` the quoted passages."""
    is_follow_up = follows_up(bounds, question)
    wants_only_kind = bool(question.kind) and not question.concepts
    if not question.concepts:
        widened = read_question(f"{question.text} {subject}")
        question = replace(widened, kind=question.kind, measures=question.measures)
    look = first_look(room, bounds, question, focus)
    if wants_only_kind:
        look = _of_its_kind(question, look, focus)
    look = shortlisted(look)
    if not look.passages:
        return Finding()

    reader, read = reading.best_reader(room), np.zeros(0)
    for count in (FIRST_READ, SHORTLIST):
        if unread := range(len(read), min(count, len(look.passages))):
            read = np.append(read, reading.read(room, reader, question, look.only(unread), is_follow_up))
            finding = judge(question, look, read, reader, is_follow_up, fitted())
        if finding.odds >= SURE:
            break
    return replace(finding, odds=0) if wants_only_kind and finding.odds > -np.inf else finding


def follows_up(bounds: Bounds, question: Question) -> bool:
    """Whether it is too short to be read apart from the story that it is asked of."""
    return bounds.is_subject and 0 < len(question.concepts) <= SHORT_QUESTION


def first_look(room: Newsroom, bounds: Bounds, question: Question, focus: Sequence[Passage] = ()) -> Look:
    """Every sentence of the retrieved articles, best first."""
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
    look = Look(passages, rows, priors - _UNFIT_PENALTY * _unfit(question, rows))
    return look.only(np.argsort(-scores(look, fitted()["first"]), kind="stable").tolist())


def shortlisted(look: Look) -> Look:
    """The best sentences, each wording once. The unread may hold a rival figure or a near story."""
    places: dict[str, int] = {}
    for at, passage in enumerate(look.passages):
        places.setdefault(passage.text, at)
        if len(places) == 5 * SHORTLIST:
            break
    return look.only(list(places.values()))


def judge(
    question: Question,
    look: Look,
    read: Table,
    reader: str,
    is_follow_up: bool,
    weights: Mapping[str, Weights],
) -> Finding:
    """`read` has the reader's scores for the first sentences. The others are given no chance."""
    head = look.only(range(len(read)))
    shares = np.pad(chances(scores(head, weights[reader], read)), (0, len(look.passages) - len(read)))
    order = np.argsort(-shares, kind="stable")
    by_words = (column(look.rows, "in_article") + column(look.rows, "in_headline")) / 2
    nearness = np.maximum(by_words, column(look.rows, "by_meaning") / 3)
    pointed = column(look.rows, "beyond_headline") > 0
    measured = column(look.rows, "measure") > 0
    ranked = [
        Scored(look.passages[i], float(shares[i]), float(nearness[i]), bool(pointed[i]), bool(measured[i]))
        for i in order
    ]
    if _unfit(question, look.rows)[order[0]] or _lacks_topic(question, ranked[0].passage):
        return Finding(ranked)
    verdict = weights[f"{reader}_{'follow_up' if is_follow_up else 'verdict'}"]
    return Finding(ranked, log_odds(verdict_signs(question, head, read, order[0]), verdict))


def is_near(passage: Passage, focus: Sequence[Passage]) -> bool:
    return any(
        quoted.document.id == passage.document.id and abs(quoted.first - passage.first) <= FOCUS_REACH
        for quoted in focus
    )


def _of_its_kind(question: Question, look: Look, focus: Sequence[Passage]) -> Look:
    """Any date of a story answers "when?", but a reason must be a reason for what was just spoken of."""
    fits = column(look.rows, "measure" if question.measures else "kind") > 0
    if question.kind == "reason":
        fits &= (column(look.rows, "with_previous") > 0) | np.array(
            [is_near(p, focus) for p in look.passages], bool
        )
    return look.only(np.flatnonzero(fits).tolist())


def _unfit(question: Question, rows: Table) -> Table:
    """1 for what cannot answer, however well it reads: news of someone else, or a price with no figure."""
    return np.maximum(column(rows, "lacks_names"), question.needs_figure * (1 - column(rows, "measure")))


def _lacks_topic(question: Question, passage: Passage) -> bool:
    """The first of two Chinese words is the topic. Without it, any rise would answer 油价涨了多少."""
    if question.language != "zh" or passage.document.language == "zh" or len(question.concepts) not in (1, 2):
        return False
    return bool(passage.sentences.holding(question.concepts[:1], "en").max(initial=0) < 0.5)
