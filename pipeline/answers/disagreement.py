"""Tells when two reports of one story give different figures for the same thing."""

from typing import NamedTuple

from pipeline.text.facts import dates_and_numbers, is_year, normalised
from pipeline.text.terms import terms

_ROUNDING = 0.02
_NEARBY_CHARACTERS = 40


class _Figure(NamedTuple):
    value: float
    unit: str
    counted: frozenset[str]  # The terms straight after it.
    about: frozenset[str]  # The terms straight before it.


def disagree(one: str, other: str, *, both_answer: bool = False) -> bool:
    """`both_answer` says that each answers the same "how many", so their wording need not be alike."""
    ours, theirs = _figures(one), _figures(other)
    only_ours = [a for a in ours if not any(_same(a, b) for b in theirs)]
    only_theirs = [b for b in theirs if not any(_same(a, b) for a in ours)]
    if both_answer and len(ours) == len(theirs) == len(only_ours) == 1:
        return ours[0].unit == theirs[0].unit
    return any(
        a.unit == b.unit and (len(a.counted & b.counted) + len(a.about & b.about) + bool(a.unit) > 1)
        for a in only_ours
        for b in only_theirs
    )


def _same(a: _Figure, b: _Figure) -> bool:
    return a.unit == b.unit and abs(a.value - b.value) <= _ROUNDING * max(a.value, b.value)


def _figures(sentence: str) -> list[_Figure]:
    text = normalised(sentence)
    return [
        _Figure(
            number.value,
            number.unit,
            frozenset(terms(text[number.end : number.end + _NEARBY_CHARACTERS])[:2]),
            frozenset(terms(text[max(0, number.start - _NEARBY_CHARACTERS) : number.start])[-2:]),
        )
        for number in dates_and_numbers(text)[1]
        if not (number.idiom or number.unit == "time" or is_year(text, number))
    ]
