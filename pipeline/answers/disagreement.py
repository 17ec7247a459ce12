"""Tells when two reports of one story give different figures for the same thing."""

from collections.abc import Sequence

from pipeline.answers.measures import Figure, figures
from pipeline.answers.question import Form
from pipeline.text.terms import terms

_ROUNDING = 0.02
_NEARBY_CHARACTERS = 40
_HEDGES = frozenset(terms("around nearly almost roughly over more least up estimated now"))


def disagree(
    one: str, other: str, measures: frozenset[str] = frozenset(), asked: Sequence[Sequence[Form]] = ()
) -> bool:
    """Only figures of those `measures` count, if any are given.

    Two figures are of one thing if they are worded alike, or both stand beside the same word `asked`.
    """
    ours, theirs = (
        [f for f in figures(text) if f.measures & measures or not measures] for text in (one, other)
    )
    only_ours = [a for a in ours if not any(_same(a, b) for b in theirs)]
    only_theirs = [b for b in theirs if not any(_same(a, b) for a in ours)]
    return any(
        (a.unit, a.measures) == (b.unit, b.measures)
        and (_worded_alike(a, b) or any(_stands_by(a, forms) and _stands_by(b, forms) for forms in asked))
        for a in only_ours
        for b in only_theirs
    )


def _same(a: Figure, b: Figure) -> bool:
    return a.unit == b.unit and abs(a.value - b.value) <= _ROUNDING * max(a.value, b.value)


def _worded_alike(a: Figure, b: Figure) -> bool:
    """What follows a count says what is counted. What follows any other figure is only its unit."""
    if a.measures == {"count"}:
        return len(_beside(a, 2, 2) & _beside(b, 2, 2)) > 1
    return bool(_beside(a, 1, 0) & _beside(b, 1, 0))


def _stands_by(figure: Figure, forms: Sequence[Form]) -> bool:
    return any(map(_beside(figure, 3, 3).issuperset, forms))


def _beside(figure: Figure, before: int, after: int) -> set[str]:
    earlier = [term for term in terms(figure.before[-_NEARBY_CHARACTERS:]) if term not in _HEDGES]
    return {*earlier[-before:], *terms(figure.after[:_NEARBY_CHARACTERS])[:after]}
