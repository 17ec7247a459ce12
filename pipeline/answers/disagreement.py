"""Tells when two reports of one story give different figures for the same thing."""

from collections.abc import Sequence

from pipeline.search.measures import YEAR, Figure, figures
from pipeline.search.question import Form
from pipeline.text.terms import terms

_ROUNDING = 0.03
_MOST_FIGURES = 2  # Among more, there is no telling which goes with which.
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
    if not (0 < len(ours) <= _MOST_FIGURES and 0 < len(theirs) <= _MOST_FIGURES):
        return False
    a, b = ours[0], theirs[0]  # A sentence's first figure is its claim, and the second a detail.
    years = [set(YEAR.findall(text)) for text in (one, other)]
    return (
        (a.unit, a.measures) == (b.unit, b.measures)
        and not any(_same(a, figure) for figure in theirs)
        and not any(_same(b, figure) for figure in ours)
        and (years[0] == years[1] or not all(years))
        and (_worded_alike(a, b) or any(_stands_by(a, forms) and _stands_by(b, forms) for forms in asked))
    )


def _same(a: Figure, b: Figure) -> bool:
    return a.unit == b.unit and abs(a.value - b.value) <= _ROUNDING * max(a.value, b.value)


def _worded_alike(a: Figure, b: Figure) -> bool:
    """What follows a count says what is counted. What follows any other figure is only its unit."""
    if a.measures == {"count"}:
        return len(_beside(a, 2, 2) & _beside(b, 2, 2)) > 1
    return bool(_beside(a, 1, 0) & _beside(b, 1, 0))


def _stands_by(figure: Figure, forms: Sequence[Form]) -> bool:
    return any(map(_beside(figure, 3, 3 if figure.measures == {"count"} else 0).issuperset, forms))


def _beside(figure: Figure, before: int, after: int) -> set[str]:
    earlier = [term for term in terms(figure.before[-_NEARBY_CHARACTERS:]) if term not in _HEDGES]
    return {*earlier[-before:], *terms(figure.after[:_NEARBY_CHARACTERS])[:after]}
