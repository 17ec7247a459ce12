"""A pause that ends by itself, and its last day as people type it."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.commands.chats.preferences import apply
from bot.commands.request import Request
from bot.commands.schedule import next_times
from pipeline.text.dates import find_dates
from pipeline.text.facts import normalised
from pipeline.text.numbers import chinese_value, find_numbers

_DAYS = {"day": 1, "天": 1, "week": 7, "周": 7, "星期": 7, "礼拜": 7, "month": 30, "月": 30}
_VAGUE = {"a": 1, "few": 3, "几": 3, "couple of": 2, "半": 0.5}
_LENGTH = re.compile(
    r"(?<![a-z\d])(\d{1,3}|[a-z]{3,}|a|couple of)[ -]?(day|week|month)s?\b"
    r"|(?<![下这周期拜\d])(\d{1,3}|[一二两三四五六七八九十]{1,3}|[几半]) ?(?:个?(天|周|星期|礼拜)|个(月))"
)
_WEEKDAYS = {
    day[:3]: day for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
}
_UNTIL = re.compile(r"\b(?:un)?till?\b|[到至]|再")


def local_day(request: Request) -> date:
    return request.now.astimezone(ZoneInfo(request.chat.zone)).date()


def pause_until(request: Request, day: date) -> None:
    """Nothing is due before that day, so nothing has to end the pause."""
    eve = datetime.combine(day, time.min, ZoneInfo(request.chat.zone)) - timedelta(seconds=1)
    apply(request, {"paused": False})
    apply(request, {**next_times(request.chat, eve)})


def read_end(typed: str, today: date) -> date | None:
    """The first day with briefings again. None if the text gives none that is still to come."""
    text = normalised(typed[:500]).lower()
    day = _written(text, today) or _counted(text, today)
    return day if day and day > today else None


def _written(text: str, today: date) -> date | None:
    with suppress(ValueError):  # No such day.
        if iso := re.search(r"\d{4}-\d\d-\d\d", text):
            return date.fromisoformat(iso[0])
    # Days and months are found by their capitals, and "the 15th" as Chinese writes it.
    capitals = re.sub(r"\b[a-z]", lambda letter: letter[0].upper(), text).replace(" Of ", " of ")
    capitals = re.sub(r"\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[sr]{0,2}\b", lambda day: _WEEKDAYS[day[1]], capitals)
    dates = find_dates(capitals) or find_dates(re.sub(r"(?<=\d)(?:(?:st|nd|rd|th)\b|号)", "日", text))
    for found in dates[-1:]:
        if found.weekday and re.search("下个?(?:周|星期|礼拜)", text):
            return today + timedelta(days=7 - today.isoweekday() + found.weekday)
        for day in (today + timedelta(days=ahead) for ahead in range(1, 367)):
            wanted = (found.month or day.month, found.day or 1)
            if day.isoweekday() == found.weekday or (not found.weekday and (day.month, day.day) == wanted):
                return day
    return None


def _counted(text: str, today: date) -> date | None:
    for found in _LENGTH.finditer(text):
        written, unit = filter(None, found.groups())
        numbers = (
            [n.value for n in find_numbers(written)]
            if written.isascii()
            else [chinese_value(written)]
            if written not in _VAGUE
            else []
        )
        if count := _VAGUE.get(written) or sum(numbers):
            return today + timedelta(days=round(count * _DAYS[unit]))
    until, monday = bool(_UNTIL.search(text)), today + timedelta(days=7 - today.weekday())
    if re.search("tomorrow|明天", text):
        return today + timedelta(days=1 if until else 2)
    is_next_week = until and re.search("next week|下个?(?:周|星期|礼拜)", text)
    return monday if is_next_week or re.search("this week|[这本]个?(?:周|星期|礼拜)", text) else None
