"""The days, months and weekdays that a text names, in English or simplified Chinese."""

import re
from typing import NamedTuple

from pipeline.text.numbers import chinese_value


class Date(NamedTuple):
    """Parts that the text leaves out are 0. Years are left to be read as numbers."""

    start: int
    end: int
    month: int = 0
    day: int = 0
    weekday: int = 0  # Monday is 1.


_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = {
    **{name: i for i, name in enumerate(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], 1)},
    **{name: i for i, name in enumerate("一二三四五六日", 1)},
    "天": 7,
}
_FULL = "January|February|March|April|June|July|August|September|October|November|December"
_MONTH = rf"(?:{_FULL}|May|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_DAYS = rf"(?P<d>{_DAY})(?:st|nd|rd|th)?(?:(?:[-–]| to | through | and )(?P<last>{_DAY})(?:st|nd|rd|th)?)?"
_ZH_MONTH = r"(?:1[012]|0?[1-9]|十[一二]?|[一二三四五六七八九])"
_ZH_DAY = rf"(?:{_DAY}|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_NO_DIGIT = r"(?![\d%]|[.,:]\d)"
_ANYWHERE = [
    rf"(?<=\d{{4}})[-/.](?P<m>1[012]|0?[1-9])[-/.](?P<d>{_DAY})(?!\d)",
    rf"\b(?P<m>{_MONTH}) (?:the )?{_DAYS}\b{_NO_DIGIT}",
    rf"\b{_DAYS} (?:of )?(?P<m>{_MONTH})(?![a-z])",
    # "May" and the short forms are also words and names, so alone they need a year or a preposition.
    rf"\b(?P<m>(?:{_FULL})\b|{_MONTH}(?=,? \d{{4}}))",
    r"\b(?i:in|since|last|next|until|from|by|early|late|mid|end of)[ -](?P<m>May)\b",
    r"\b(?P<w>Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?\b",
]
_CHINESE = [
    rf"(?<!\d)(?P<m>{_ZH_MONTH}) ?月 ?(?P<d>{_ZH_DAY}) ?(?:[-–~至到](?P<last>{_ZH_DAY}))?[日号]",
    rf"(?<!\d)(?P<m>{_ZH_MONTH})(?:[-–~至到](?P<until>{_ZH_MONTH}))? ?月",
    rf"(?<![\d.])(?P<d>{_DAY})(?:[-–~至到](?P<last>{_DAY}))?日(?![元圆])",
    r"(?:周|星期|礼拜)(?P<w>[一二三四五六日]|(?<!周)天)(?![十百千万次])",
]
# Each pattern is tried only on a text that has its hint, which is far quicker to look for.
_MONTH_HINT = "J[au]|Fe|Ma[ry]|A[pu]|Sep|Oct|Nov|Dec"
_HINTS = [r"[-/.](?<=\d{4}.)\d", *[_MONTH_HINT] * 3, "May", "day", "月", "月", "日", "[周期拜]"]
_PATTERNS = [
    (re.compile(hint), re.compile(pattern))
    for hint, pattern in zip(_HINTS, _ANYWHERE + _CHINESE, strict=True)
]


def find_dates(text: str) -> list[Date]:
    """Both ends of a range are listed, with the same span."""
    found: list[Date] = []
    taken: set[int] = set()
    for hint, pattern in _PATTERNS:
        for match in pattern.finditer(text) if hint.search(text) else ():
            if taken.isdisjoint(span := range(*match.span())):
                taken.update(span)
                found += _read(match)
    return sorted(found)


def _read(match: re.Match[str]) -> list[Date]:
    parts = {name: value for name, value in match.groupdict().items() if value}
    if "w" in parts:
        return [Date(*match.span(), weekday=_WEEKDAYS[parts["w"][:3].lower()])]
    months = [_number(parts[name]) for name in ("m", "until") if name in parts] or [0]
    days = [_number(parts[name]) for name in ("d", "last") if name in parts] or [0]
    return [Date(*match.span(), month, day) for month in months for day in days]


def _number(text: str) -> int:
    short = text[:3].lower()
    return _MONTHS.index(short) + 1 if short in _MONTHS else int(chinese_value(text))
