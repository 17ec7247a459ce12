"""Checks one generated sentence against the passages that it cites."""

import re
from typing import Literal, NamedTuple

from pipeline.llm.name_check import missing_name
from pipeline.text.dates import Date
from pipeline.text.facts import dates_and_numbers, is_year, normalised
from pipeline.text.glossary import translations, translations_of_key
from pipeline.text.language import language_of
from pipeline.text.names import known_names, plain_key
from pipeline.text.numbers import Number
from pipeline.text.terms import has_unspaced, terms

LEAST_GROUNDED = 0.3  # The share of a sentence's words that its evidence must have, or have a translation of.
LOOSEST_ROUNDING = 0.1

_ABOVE = r"over|more than|at least|above|exceed\w*|top\w*|surpass\w*|超过?|逾|至少|突破"
_BELOW = r"nearly|almost|under|less than|fewer than|up to|close to|近|不到|不足"
_ABOUT = r"about|around|roughly|approximately|some|estimated|约为?|大概"
_HEDGE = re.compile(rf"(?:(?P<above>{_ABOVE})|(?P<below>{_BELOW})|{_ABOUT}) ?(?:US)?[$€£]?$", re.IGNORECASE)
_QUOTATION = re.compile(r"[\"“「]([^\"“”「」]{12,})[\"”」]")


class Objection(NamedTuple):
    kind: Literal["number", "date", "name", "quotation", "ungrounded"]
    text: str


def objection(sentence: str, evidence: str, context: str = "") -> Objection | None:
    """The first thing in the sentence that the evidence lacks. `context` is all that the model was shown."""
    sentence, evidence = normalised(sentence), normalised(evidence)
    dates, numbers = dates_and_numbers(sentence)
    known_dates, known_numbers = dates_and_numbers(evidence)
    names = known_names(sentence)
    for number in numbers:
        in_a_name = any(name.start <= number.start < name.end for name in names)
        if not (number.idiom or in_a_name or any(_states(sentence, number, n) for n in known_numbers)):
            return Objection("number", sentence[number.start : number.end])
    for date in dates:
        if not _is_dated(date, known_dates):
            return Objection("date", sentence[date.start : date.end])
    if name := missing_name(sentence, evidence, normalised(context)):
        return Objection("name", name)
    if language_of(sentence) == language_of(evidence):
        for quotation in _QUOTATION.findall(sentence):
            if plain_key(quotation) not in plain_key(evidence):
                return Objection("quotation", quotation)
    return Objection("ungrounded", sentence) if grounding(sentence, evidence) < LEAST_GROUNDED else None


def grounding(sentence: str, evidence: str) -> float:
    """The share of the sentence's words that the evidence has, in either language."""
    sentence, evidence = normalised(sentence), normalised(evidence)
    there = set(terms(evidence))
    keys = {name.key for name in known_names(evidence)}
    found = [name.key in keys for name in known_names(sentence)]
    translated = language_of(sentence) != language_of(evidence)
    for term in terms(sentence):
        if not has_unspaced(term):
            others = translations_of_key(term) if translated else []
            found.append(term in there or any(word in evidence for word in others))
    if has_unspaced(sentence):
        import rjieba

        for word in rjieba.cut(sentence):
            if len(word) > 1 and has_unspaced(word):
                others = translations(word) if translated else []
                found.append(not there.isdisjoint([*terms(word), *" ".join(others).split()]))
    return sum(found) / len(found) if found else 0


def _states(sentence: str, claim: Number, source: Number) -> bool:
    """Whether the claim is the source's figure, or a fair rounding of it."""
    units = {claim.unit, source.unit}
    if len(units) > 1 and ("" not in units or units & {"%", "time"}):
        return False
    if claim.value == source.value:
        return True
    if claim.unit == "time" or is_year(sentence, claim):
        return False
    hedge = _HEDGE.search(sentence, max(0, claim.start - 16), claim.start)
    after = sentence[claim.start : claim.end + 1]
    above = bool(hedge and hedge["above"]) or "多" in after or "余" in after
    digits, _, exponent = f"{claim.value:.9e}".partition("e")
    figures = len(digits.replace(".", "").rstrip("0"))
    step = 10.0 ** (int(exponent) - figures + 1)
    excess = source.value - claim.value
    if abs(excess) > LOOSEST_ROUNDING * claim.value * (2 if above else 1):
        return False
    if above:
        return 0 < excess < step
    if hedge and hedge["below"]:
        return 0 < -excess < step
    # With no hedge, only "1.2 billion" for 1,234,000,000 and "3.5%" for 3.47% are taken as rounded.
    return abs(excess) <= step / 2 and bool(hedge or (figures > 1 and (claim.scale >= 1e4 or step < 1)))


def _is_dated(date: Date, known: list[Date]) -> bool:
    if date.weekday:
        return any(other.weekday == date.weekday for other in known)
    # Chinese reports give the month once, and then only days.
    has_month = not date.month or any(other.month == date.month for other in known)
    return has_month and (
        not date.day
        or any(o.day == date.day and (o.month == date.month or not o.month or not date.month) for o in known)
    )
