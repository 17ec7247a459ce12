"""Ranks the sentences that might answer a question, and decides whether one does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pipeline.answers.candidates import Candidates, column, describe
from pipeline.answers.rerank import SentenceReader
from pipeline.answers.scoring import Weights, chances, fitted, log_odds, scores, verdict_signs
from pipeline.search.passages import Passage, Table
from pipeline.search.question import Question, read_question
from pipeline.search.retriever import Retriever
from storage.queries.reader.archive import Bounds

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
class SentenceRanking:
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
    retriever: Retriever,
    models: SentenceReader,
    bounds: Bounds,
    question: Question,
    subject: str = "",
    focus: Sequence[Passage] = (),
) -> SentenceRanking:
    """`subject` is the headline, quote or question that it follows, and `focus` the quoted passages."""
    is_follow_up = follows_up(bounds, question)
    wants_only_kind = bool(question.kind) and not question.concepts
    if not question.concepts:
        widened = read_question(f"{question.text} {subject}")
        question = replace(widened, kind=question.kind, measures=question.measures)
    candidates = first_ranking(retriever, bounds, question, focus)
    if wants_only_kind:
        candidates = _of_its_kind(question, candidates, focus)
    candidates = shortlisted(candidates)
    if not candidates.passages:
        return SentenceRanking()

    reader, read = models.best_reader(), np.zeros(0)
    for count in (FIRST_READ, SHORTLIST):
        if unread := range(len(read), min(count, len(candidates.passages))):
            read = np.append(read, models.read(reader, question, candidates.only(unread), is_follow_up))
            finding = judge(question, candidates, read, reader, is_follow_up, fitted())
        if finding.odds >= SURE:
            break
    return replace(finding, odds=0) if wants_only_kind and finding.odds > -np.inf else finding


def follows_up(bounds: Bounds, question: Question) -> bool:
    """Whether it is too short to be read apart from the story that it is asked of."""
    return bounds.is_subject and 0 < len(question.concepts) <= SHORT_QUESTION


def first_ranking(
    retriever: Retriever, bounds: Bounds, question: Question, focus: Sequence[Passage] = ()
) -> Candidates:
    """Every sentence of the retrieved articles, best first."""
    pool = retriever.retrieve(bounds, question, [passage.document.id for passage in focus])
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
    candidates = Candidates(passages, rows, priors - _UNFIT_PENALTY * _unfit(question, rows))
    return candidates.only(np.argsort(-scores(candidates, fitted()["first"]), kind="stable").tolist())


def shortlisted(candidates: Candidates) -> Candidates:
    """The best sentences, each wording once. The unread may hold a rival figure or a near story."""
    places: dict[str, int] = {}
    for at, passage in enumerate(candidates.passages):
        places.setdefault(passage.text, at)
        if len(places) == 5 * SHORTLIST:
            break
    return candidates.only(list(places.values()))


def judge(
    question: Question,
    candidates: Candidates,
    read: Table,
    reader: str,
    is_follow_up: bool,
    weights: Mapping[str, Weights],
) -> SentenceRanking:
    """`read` has the reader's scores for the first sentences. The others are given no chance."""
    head = candidates.only(range(len(read)))
    shares = np.pad(chances(scores(head, weights[reader], read)), (0, len(candidates.passages) - len(read)))
    order = np.argsort(-shares, kind="stable")
    by_words = (column(candidates.rows, "in_article") + column(candidates.rows, "in_headline")) / 2
    nearness = np.maximum(by_words, column(candidates.rows, "by_meaning") / 3)
    pointed = column(candidates.rows, "beyond_headline") > 0
    measured = column(candidates.rows, "measure") > 0
    ranked = [
        Scored(
            candidates.passages[i], float(shares[i]), float(nearness[i]), bool(pointed[i]), bool(measured[i])
        )
        for i in order
    ]
    if _unfit(question, candidates.rows)[order[0]] or _lacks_topic(question, ranked[0].passage):
        return SentenceRanking(ranked)
    verdict = weights[f"{reader}_{'follow_up' if is_follow_up else 'verdict'}"]
    return SentenceRanking(ranked, log_odds(verdict_signs(question, head, read, order[0]), verdict))


def is_near(passage: Passage, focus: Sequence[Passage]) -> bool:
    return any(
        quoted.document.id == passage.document.id and abs(quoted.first - passage.first) <= FOCUS_REACH
        for quoted in focus
    )


def _of_its_kind(question: Question, candidates: Candidates, focus: Sequence[Passage]) -> Candidates:
    """Any date of a story answers "when?", but a reason must be a reason for what was just spoken of."""
    fits = column(candidates.rows, "measure" if question.measures else "kind") > 0
    if question.kind == "reason":
        fits &= (column(candidates.rows, "with_previous") > 0) | np.array(
            [is_near(p, focus) for p in candidates.passages], bool
        )
    return candidates.only(np.flatnonzero(fits).tolist())


def _unfit(question: Question, rows: Table) -> Table:
    """1 for what cannot answer, however well it reads: news of someone else, or a price with no figure."""
    return np.maximum(column(rows, "lacks_names"), question.needs_figure * (1 - column(rows, "measure")))


def _lacks_topic(question: Question, passage: Passage) -> bool:
    """The first of two Chinese words is the topic. Without it, any rise would answer 油价涨了多少."""
    if question.language != "zh" or passage.document.language == "zh" or len(question.concepts) not in (1, 2):
        return False
    return bool(passage.sentences.holding(question.concepts[:1], "en").max(initial=0) < 0.5)
