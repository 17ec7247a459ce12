"""Chooses the sentences that make up a built-in answer."""

from collections.abc import Iterable, Sequence

from pipeline.answers.answer import Answer, Citation, Statement
from pipeline.answers.disagreement import disagree
from pipeline.answers.finding import Finding, Scored
from pipeline.answers.passages import Passage, in_runs
from pipeline.answers.question import Question
from pipeline.briefing.standalone import leans_back
from pipeline.text.terms import terms

MOST_CHARACTERS = 690
MOST_SENTENCES = 4
LEAST_CHANCE = 0.03
MOST_EVIDENCE = 8
MOST_RELATED = 3
_ALIKE = 0.8
_ANSWERS_TOO = 0.1


def answer_from(question: Question, finding: Finding) -> Answer:
    evidence = cited(in_runs(scored.passage.widened(1, 1) for scored in finding.ranked[:MOST_EVIDENCE]))
    if not finding.found:
        return Answer(evidence=evidence, related=_nearest(finding.ranked))
    rival = _rival(question, finding.ranked)
    chosen = _choose(finding.ranked, rival)
    notes = ("questions.reports_differ",) if rival else ()
    return Answer(quoted(in_runs(chosen)), evidence, notes=notes)


def quoted(passages: Iterable[Passage]) -> tuple[Statement, ...]:
    return tuple(Statement(" ".join(c.quote.split()), (c,)) for c in cited(passages))


def cited(passages: Iterable[Passage]) -> tuple[Citation, ...]:
    return tuple(passage.cited() for passage in passages)


def says_the_same(one: Passage, other: Passage) -> bool:
    ours, theirs = set(terms(one.text)), set(terms(other.text))
    return len(ours & theirs) >= _ALIKE * len(ours)


def _choose(ranked: Sequence[Scored], rival: Passage | None) -> list[Passage]:
    """The likeliest first, then the others that fit, then the sentences that those need before them."""
    chosen = [ranked[0].passage, *([rival] if rival else [])]

    def fits(passage: Passage) -> bool:
        return sum(len(p.text) + 2 for p in [*chosen, passage]) <= MOST_CHARACTERS

    def add_lead_in(passage: Passage) -> None:
        before = Passage(passage.document, at := passage.widened(1, 0).first, at)
        if leans_back(passage.text) and before not in chosen and fits(before):
            chosen.append(before)

    add_lead_in(chosen[0])
    others: list[Passage] = []
    for passage, chance, _ in ranked[1:]:
        wanted = chance >= LEAST_CHANCE and len(others) + bool(rival) < MOST_SENTENCES - 1
        if wanted and fits(passage) and not any(says_the_same(passage, kept) for kept in chosen):
            chosen.append(passage)
            others.append(passage)
    for passage in others:
        add_lead_in(passage)
    return chosen


def _rival(question: Question, ranked: Sequence[Scored]) -> Passage | None:
    """The latest other report of the story that gives another figure."""
    best = ranked[0].passage
    rivals = [
        passage
        for passage, chance, _ in ranked[1:]
        if passage.document.id != best.document.id
        and passage.document.story_id == best.document.story_id
        and disagree(
            best.text, passage.text, both_answer=question.kind == "number" and chance >= _ANSWERS_TOO
        )
    ]
    return max(rivals, key=lambda passage: passage.document.published, default=None)


def _nearest(ranked: Sequence[Scored]) -> tuple[Citation, ...]:
    by_story: dict[int | None, Passage] = {}
    for passage, _, is_on_topic in ranked:
        if is_on_topic:
            by_story.setdefault(passage.document.story_id, passage)
    return cited(list(by_story.values())[:MOST_RELATED])
