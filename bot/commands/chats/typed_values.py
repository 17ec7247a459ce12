"""Times, weekdays and languages, as people type them."""

import re
from unicodedata import normalize

from config.errors import DaybriefError
from pipeline.text.terms import simplified

MOST_TIMES = 12

_DIGITS = dict(zip("零一二三四五六七八九两", [*range(10), 2], strict=True))
_TIME = re.compile(
    r"(?P<part>凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|夜里|早|晚)?\s?"
    r"(?:(?P<packed>\d{3,4})|(?P<hour>\d{1,2})(?:[:.h点點时時](?:(?P<named>半|[13]刻)|(?P<minute>\d{1,2})(?::00)?分?|[整钟鐘])?)?)"
    r"(?!\d)\s?(?:(?P<half>[ap])\.?m?\b\.?|o'?clock)?"
)
_BETWEEN = re.compile(r"\b(?:and|at|to|every|daily|day|on|only|each)\b|[\s,;、&+/和与及到至每天~–—。.-]")
_NAMED_MINUTES = {"半": 30, "1刻": 15, "3刻": 45}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_SETS = {
    r"weekdays?|workdays?|工作日|平日": "mon-fri",
    r"weekends?|[周週]末": "sat-sun",
    r"every ?day|daily|all|每天|每日|天天": "mon-sun",
}
_LANGUAGES = {
    "en": r"en(?:[-_]\w+)?|eng|english|英文|英语",
    "zh": r"zh(?:[-_]\w+){0,2}|cn|(?:simplified |traditional )?chinese|(?:简体|繁体)?中文|汉语",
}


def tidy(typed: str) -> str:
    """Full-width forms, traditional characters, case, spacing and a closing full stop make no difference."""
    return " ".join(simplified(normalize("NFKC", typed)).lower().split()).strip(" .。!\"'“”")


def is_off(typed: str) -> bool:
    return tidy(typed) in ("off", "none", "no", "never", "关", "关闭", "關閉", "无", "不要", "取消")


def read_times(typed: str) -> list[str]:
    """In the order typed, as HH:MM."""
    text = tidy(typed[:500]).replace("midnight", "0:00").replace("午夜", "0:00")
    text = re.sub(r"in the (morning|afternoon|evening)", _half_of_day, text).replace("noon", "12:00")
    text = re.sub(r"[零一二三四五六七八九两十]+", lambda found: str(_chinese_number(found[0])), text)
    text = re.sub(r" ?([:点點]) ?(?=\d\d(?![:点點])|半)| ([点點])", r"\1\2", text)
    times = [_clock(found) for found in _TIME.finditer(text)]
    is_offset = text.startswith(("+", "-", "–"))
    if not times or None in times or is_offset or _BETWEEN.sub("", _TIME.sub(" ", text)):
        raise DaybriefError("chats.not_a_time", typed=typed[:60])
    if len(set(times)) > MOST_TIMES:
        raise DaybriefError("chats.too_many_times", most=MOST_TIMES)
    return [time for time in times if time]


def _half_of_day(found: re.Match[str]) -> str:
    return "am" if found[1] == "morning" else "pm"


def _chinese_number(written: str) -> int:
    tens, ten, units = written.partition("十")
    if ten:
        return _DIGITS.get(tens, 1) * 10 + _DIGITS.get(units, 0)
    return int("".join(str(_DIGITS[digit]) for digit in written))


def _clock(found: re.Match[str]) -> str | None:
    if found["packed"]:
        hour, minute = divmod(int(found["packed"]), 100)
    else:
        hour, minute = int(found["hour"]), _NAMED_MINUTES.get(found["named"]) or int(found["minute"] or 0)
    part = found["part"]
    if found["half"] and hour > 12:
        if found["half"] == "a":
            return None
    elif found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    elif part in ("凌晨", "夜里", "晚上", "晚") and (hour == 12 or hour < 5):
        hour %= 12
    elif hour < 12 and (part in ("下午", "傍晚", "晚上", "晚", "夜里") or (part == "中午" and hour < 4)):
        hour += 12
    if (hour, minute) == (24, 0):
        hour = 0
    return f"{hour:02}:{minute:02}" if hour < 24 and minute < 60 else None


def read_weekdays(typed: str) -> list[int]:
    """Monday is 0. A range may wrap round, as in sun-thu."""
    text = tidy(typed[:500])
    for names, days in _DAY_SETS.items():
        text = re.sub(names, f" {days} ", text)
    text = re.sub(r"每?(?:[周週]|星期|礼拜|禮拜)", " ", text).replace("天", "日")
    for number, (name, han) in enumerate(zip(_WEEKDAYS, "一二三四五六日", strict=True), 1):
        # Any beginning of the name, and no more: Sunnyvale and Monterey are places.
        short = "|".join(name[:length] for length in range(3, len(name) + 1))
        text = re.sub(rf"(?<![a-z])(?:{short})s?(?![a-z])|{han}", f" {number} ", text)
    text = re.sub(r"([1-7])\s*(?:-|–|—|~|to|through|到|至)\s*([1-7])", _day_range, text)
    if not re.fullmatch(r"[1-7]+", digits := _BETWEEN.sub("", text)):
        raise DaybriefError("chats.not_weekdays", typed=typed[:60])
    return sorted({int(digit) - 1 for digit in digits})


def _day_range(found: re.Match[str]) -> str:
    first, last = int(found[1]) - 1, int(found[2]) - 1
    return " ".join(str((first + step) % 7 + 1) for step in range((last - first) % 7 + 1))


def read_language(typed: str) -> str:
    for code, names in _LANGUAGES.items():
        if re.fullmatch(names, tidy(typed)):
            return code
    raise DaybriefError("chats.not_a_language", typed=typed[:60])
