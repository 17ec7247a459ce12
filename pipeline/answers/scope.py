"""Reads the period and the outlets that a question asks for, in English or Chinese."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from pipeline.text.dates import find_dates
from pipeline.text.facts import normalised
from pipeline.text.numbers import find_numbers

Period = tuple[datetime, datetime | None]

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_UNITS = {
    **dict.fromkeys(["hour", "小时"], timedelta(hours=1)),
    **dict.fromkeys(["day", "天", "日"], _DAY),
    **dict.fromkeys(["week", "周", "星期", "礼拜"], _WEEK),
    **dict.fromkeys(["month", "月"], 30 * _DAY),
    **dict.fromkeys(["year", "年"], 365 * _DAY),
}
_UNIT = "|".join(_UNITS)
_COUNT = (
    r"\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|(?:a )?(?:few|couple of)"
    r"|[一二两三四五六七八九十几]{1,3}|半"
)
_LAST_FEW = re.compile(
    rf"\b(?:(?:in|over|during|within) )?(?:the )?(?:past|(?<=the )last"
    rf"|last(?= (?:{_COUNT}) )) (?:({_COUNT}) )?({_UNIT})s?\b(?! of)"
    rf"|(?:过去|最近|近|[这前](?=[两几][天日])|这(?=[两几])|^(?=.{{1,5}}内))"
    rf"的? ?({_COUNT}) ?个?({_UNIT})[内里来]?",
    re.IGNORECASE,
)
_AGO = re.compile(rf"\b({_COUNT}) ({_UNIT})s? ago\b|(?<![\d月])({_COUNT}) ?个?({_UNIT})以?前", re.IGNORECASE)
_DAY_OF_A_WEEK = re.compile(r"(上上?|[本这])个?(?:周|星期|礼拜)([一二三四五六日天])(?![些共直起个次气本])")
_LEAD_IN = re.compile(r"\b(?:earlier|last|this|on|in|from) $", re.IGNORECASE)
_SINCE = re.compile(r"(?:since|自从?|从) ?$", re.IGNORECASE)
_PAPERS = r" (times|post|journal|herald|tribune|gazette|chronicle|courier|ledger|observer|telegraph)$"
_ONWARDS = re.compile(r"以来|至今")


def _month(day: datetime, back: int = 0) -> datetime:
    first = day.replace(day=1)
    return _month(first - _DAY, back - 1) if back else first


def _monday(day: datetime) -> datetime:
    return day - day.weekday() * _DAY


# From the start of today. On a Monday or the 1st, "this week" and "this month" still reach some days back.
_NAMED: dict[str, Callable[[datetime], Period]] = {
    r"(?:the )?day before yesterday|(?<![目当此之提])前天(?![气然津])": lambda day: (
        day - 2 * _DAY,
        day - _DAY,
    ),
    r"last night|overnight|昨[晚夜]": lambda day: (day - _DAY / 2, None),
    r"yesterday|昨[天日]": lambda day: (day - _DAY, day),
    r"today|tonight|this (?:morning|afternoon|evening)|今[天早晚]|今日(?!头条|俄罗斯|美国)": lambda day: (
        day,
        None,
    ),
    r"(?:this|last|over the) weekend|[上本这]个?周末": lambda day: (_monday(day + 2 * _DAY) - 2 * _DAY, None),
    r"this week|(?<![日基资成根])本周|这[个一]?(?:周|星期|礼拜)": lambda day: (
        min(_monday(day), day - 3 * _DAY),
        None,
    ),
    r"上上个?(?:周|星期|礼拜)": lambda day: (_monday(day) - 2 * _WEEK, _monday(day) - _WEEK),
    r"(?<!the )last week|(?<![以加线网晚早])上[个一]?(?:周|星期|礼拜)": lambda day: (
        _monday(day) - _WEEK,
        _monday(day),
    ),
    r"this month|(?<![日基资成根])本月|这个月": lambda day: (min(_month(day), day - _WEEK), None),
    r"(?<!the )last month|上个月|(?<![登飞送踏])上月(?![球面])": lambda day: (_month(day, 1), _month(day)),
    r"this year|今年": lambda day: (day.replace(month=1, day=1), None),
    r"(?<!the )last year|(?<!过)去年": lambda day: (_month(day, day.month + 11), _month(day, day.month - 1)),
}


class Scope(NamedTuple):
    rest: str  # The question without these words.
    since: datetime | None = None
    until: datetime | None = None
    feed_ids: tuple[int, ...] = ()


def read_scope(text: str, now: datetime, outlets: Mapping[int, str], *, dates: bool) -> Scope:
    """`now` is in the chat's zone.

    In "who won on Monday?" a date is part of the fact sought, so only with `dates` does it set the period.
    """
    text, feed_ids = _without_outlets(normalised(text), outlets)
    found = _relative(text, now) or (_dated(text, now) if dates else None)
    if found is None:
        return Scope(text, feed_ids=feed_ids)
    start, end, (since, until) = found
    before, after = _LEAD_IN.sub("", text[:start]), text[end:]
    if _SINCE.search(before) or _ONWARDS.match(after):
        before, after, until = _SINCE.sub("", before), _ONWARDS.sub("", after, count=1), None
    after = re.sub(r"^['’]s\b", "", after)
    return Scope(re.sub(r" +(?=[?？ ])", "", f"{before} {after}").strip(), since, until, feed_ids)


def _relative(text: str, now: datetime) -> tuple[int, int, Period] | None:
    if found := _LAST_FEW.search(text):
        count, unit = _amount(found)
        return *found.span(), (now - count * unit, None)
    if found := _AGO.search(text):
        count, unit = _amount(found)
        return *found.span(), (now - (count + 0.75) * unit, now - (count - 0.75) * unit)
    if found := _DAY_OF_A_WEEK.search(text):
        monday = _monday(_midnight(now)) - found[1].count("上") * _WEEK
        day = monday + min("一二三四五六日天".index(found[2]), 6) * _DAY
        return *found.span(), (day, day + _DAY)
    for words, period in _NAMED.items():
        # A capital inside a sentence makes a name: USA Today, Last Week Tonight.
        for found in re.finditer(rf"(?<![a-z])(?:{words})(?![a-z])", text, re.IGNORECASE):
            if not (found.start() and found[0].istitle()):
                return *found.span(), period(_midnight(now))
    return None


def _amount(found: re.Match[str]) -> tuple[float, timedelta]:
    written, unit = (found[1], found[2]) if found[2] else (found[3], found[4])
    vague = {"few": 4, "几": 4, "couple of": 2, "半": 0.5}.get((written or "").lower().removeprefix("a "), 1)
    numbers = find_numbers(written or "")
    return min(numbers[0].value if numbers else vague, 999), _UNITS[unit.lower()]


def _dated(text: str, now: datetime) -> tuple[int, int, Period] | None:
    """The latest such day or month. One with a year beside it is left as words to search for."""
    today = _midnight(now)
    for date in find_dates(text) if not re.search(r"(?<!\d)\d{4}(?!\d)", text) else ():
        if date.weekday:
            day = today - (today.isoweekday() - date.weekday) % 7 * _DAY
            return date.start, date.end, (day, day + _DAY)
        for year in (today.year, today.year - 1):
            with suppress(ValueError):  # No such day.
                first = today.replace(year, date.month or today.month, date.day or 1)
                if first <= today:
                    return (
                        date.start,
                        date.end,
                        (first, first + _DAY if date.day else _month(first + 31 * _DAY)),
                    )
    return None


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


def _without_outlets(text: str, outlets: Mapping[int, str]) -> tuple[str, tuple[int, ...]]:
    """An outlet's name narrows only where it is named as a source: a feed may be called "Apple"."""
    lowered = text.casefold()
    named: dict[str, list[int]] = {}
    for feed_id, title in outlets.items():
        for name in short_names(title):
            if name in lowered:
                named.setdefault(name, []).append(feed_id)
    feed_ids: list[int] = []
    for name in sorted(named, key=len, reverse=True):
        outlet = rf"(?:the )?{re.escape(name)}(?![a-z])"
        as_source = (
            rf"\b(?:according to|from|reported (?:by|in)|per) {outlet}"
            rf"|\b(?:in|on|at) {outlet}(?=\W*$| about| on )"
            rf"|(?<![a-z]){outlet}(?:['’]s)?(?= (?:have to |been )?(?:sa(?:y|id)|report|wr[io]te?|cover"
            rf"|publish|think))"
            rf"|^{outlet} on\b"
            rf"|(?:根?据|来自) ?{outlet}(?:的?报道|消息)?"
            rf"|(?<![a-z]){outlet}(?= ?(?:[的上]|是?怎么|如何|最近|有)?"
            r"(?:报道|说|称|写|关于|对|有?(?:什么|哪些)新闻))"
        )
        text, count = re.subn(as_source, " ", text, flags=re.IGNORECASE)
        feed_ids += named[name] if count else ()
    return text.strip(" ,，"), tuple(dict.fromkeys(feed_ids))


@lru_cache(maxsize=2048)
def short_names(title: str) -> frozenset[str]:
    """The feed "BBC News - World" is also "BBC News" and "BBC", and "The Harbour Herald" is "the Herald"."""
    whole = normalised(title).casefold().removeprefix("the ").strip()
    first = re.split(r" [-–—>»] |[|:：·_]", whole)[0].strip()
    short = re.sub(r"(?: (?:news|blog|online|top stories)|\.com|中文网|新闻网?|网)$", "", first)
    paper = re.findall(_PAPERS, first)
    return frozenset(name for name in (whole, first, short, *paper) if len(name) > 1)
