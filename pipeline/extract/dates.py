"""Dates as publishers write them."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

BEIJING = timezone(timedelta(hours=8))
_LONGEST = 100
# Earlier dates are what software prints when it has none: 1970, 1900, the year 1.
_EARLIEST_YEAR = 1980
_LANGUAGES = ["en", "zh", "zh-Hant", "ja", "de", "fr", "es", "pt", "it", "nl", "ru"]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ZONE_HOURS = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "MEZ": 1, "CEST": 2,
    "MESZ": 2, "EET": 2, "SAST": 2, "EEST": 3, "MSK": 3, "IST": 5.5, "HKT": 8, "SGT": 8, "AWST": 8,
    "北京时间": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "ADT": -3, "BRT": -3,
    "AST": -4, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
    "AKDT": -8, "AKST": -9, "HST": -10,
}  # fmt: skip
_ZONE_NAME = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(_ZONE_HOURS)})(?![A-Za-z])", re.I)
_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}
_PLACE = re.compile(r"\b(?:[ECP]T|(?:Africa|America|Asia|Australia|Europe|Pacific)/\w+)\b")
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
# It starts the text after the time, or a word of it: in "18:00 08-06-2026" there is none.
_OFFSET = re.compile(r"(?<!\d)(?:GMT|UTC?|Z)?\s*([+-])\s?(\d\d?):?(\d\d)?(?![\d/.-])", re.I)
_TIME = re.compile(
    r"(?:(?P<before>凌晨|早上|上午|中午|下午|傍晚|晚上)\s*)?T?(?<![\d+])(?P<hour>\d\d?)"
    r"(?:[:时時点](?P<minute>\d\d?)分?(?::?(?P<second>\d\d?)秒?(?:[.,]\d+)?)?"
    r"|[时時点](?P<half>半)?|(?=\s*[ap]\.?m\b(?! \d\d?\.)))"  # In German, "am 8." leads to the day.
    r"(?:\s*(?P<after>[ap])\.?m\b\.?)?",
    re.I,
)
_YEAR_FIRST = re.compile(
    r"(?<!\d)(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)"
)
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_DAYS = (
    _YEAR_FIRST,
    re.compile(rf"{_DAY}[ -]*{_MONTH}[ ,-]*(?P<year>\d{{4}}|\d\d)(?!\d)", re.I),
    re.compile(rf"{_MONTH} {_DAY}[ ,]+(?P<year>\d{{4}})", re.I),
    re.compile(rf"{_DAY} (?P<month>\d\d?)月 (?P<year>\d{{4}})"),
    re.compile(rf"{_DAY}(?<=\.)(?P<month>\d\d?)\.(?P<year>\d{{4}})"),
)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)(?!\d)")


def parse_date(text: str, chinese: bool = False) -> datetime | None:
    """The moment in UTC, or None where it is missing, unreadable or ambiguous (01/02/2026).

    For a Chinese source, `CST` and no zone at all mean Beijing time; elsewhere no zone means UTC.
    """
    text = " ".join(unicodedata.normalize("NFKC", text[: _LONGEST + 1]).replace("−", "-").split())
    if len(text) > _LONGEST or not re.search(r"\d", text):
        return None
    try:
        moment = _read(text, BEIJING if chinese or re.search("年|[上下]午", text) else UTC)
        return moment.astimezone(UTC) if moment and moment.year >= _EARLIEST_YEAR else None
    except (ValueError, OverflowError, ZoneInfoNotFoundError, OSError):
        return None


def written_date(text: str, chinese: bool = False) -> datetime | None:
    """The full date that stands somewhere in a longer text, if any."""
    for pattern in _DAYS:
        if day := pattern.search(text):
            time = _TIME.match(text[day.end() :].lstrip("日, "))
            return parse_date(f"{day[0]} {time[0] if time else ''}", chinese)
    return None


def _read(text: str, home: tzinfo) -> datetime | None:
    if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if compact := re.fullmatch(r"(\d{8})T?(\d{6}(?:Z|[+-]\d{4})?)?", text):
        moment = datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
        return moment if moment.tzinfo else moment.replace(tzinfo=home)
    time = _TIME.search(text)
    offset = _OFFSET.search(text[time.end() :]) if time else None
    rest = " ".join(text.rsplit(offset[0], 1)) if offset else text
    name = _ZONE_NAME.search(rest)
    rest = _ZONE_NAME.sub(" ", rest.replace(time[0], " ") if time else rest)
    if not (day := _day(" ".join(rest.split()))):
        return None if _YEAR_LAST.search(rest) or text.isdigit() else _read_odd(text, home)
    local = day + _time_of_day(time) if time else day
    if offset:
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return local.replace(tzinfo=timezone(-shift if offset[1] == "-" else shift))
    if not name:
        place = _PLACE.search(text)
        return local.replace(tzinfo=ZoneInfo(_PLACES.get(place[0], place[0])) if place else home)
    moment = local.replace(tzinfo=timezone(timedelta(hours=_ZONE_HOURS[name[0].upper()])))
    # CST is also China's: a Chicago reading that has not happened yet gives that away.
    if name[0].upper() == "CST" and (home is BEIJING or moment > datetime.now(UTC)):
        return local.replace(tzinfo=BEIJING)
    return moment


def _day(text: str) -> datetime | None:
    if found := next(filter(None, (pattern.search(text) for pattern in _DAYS)), None):
        month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"].lower()) + 1
        year, day = int(found["year"]), int(found["day"])
    elif found := _YEAR_LAST.search(text):
        month, day = sorted((int(found[1]), int(found[2])))
        year = int(found[3])
        if month != day <= 12:
            # Only a weekday tells the two orders apart.
            readings = (datetime(year, *order, tzinfo=UTC) for order in ((month, day), (day, month)))
            fitting = [one for one in readings if year > 99 and _WEEKDAYS[one.weekday()] in text.lower()]
            return fitting[0] if len(fitting) == 1 else None
    else:
        return None
    if not re.search(rf"(?<!\d){year:04}", text):
        year += 2000 if year < 69 else 1900
    return datetime(year, month, day, tzinfo=UTC)


def _time_of_day(time: re.Match[str]) -> timedelta:
    hour, minute = int(time["hour"]), 30 if time["half"] else int(time["minute"] or 0)
    if hour > 24 or minute > 59:
        raise ValueError(time[0])
    half = (time["after"] or time["before"] or "").lower()
    if half in ("p", "下午", "傍晚", "晚上") or (half == "中午" and hour < 3):
        hour = hour % 12 + 12
    elif half in ("a", "凌晨") and hour == 12:
        hour = 0
    return timedelta(hours=hour, minutes=minute, seconds=int(time["second"] or 0))


def _read_odd(text: str, home: tzinfo) -> datetime | None:
    """Other languages' month names, dates without a year, and "3 hours ago"."""
    import dateparser

    settings = {
        "RELATIVE_BASE": datetime.now(home).replace(tzinfo=None, second=0, microsecond=0),
        "REQUIRE_PARTS": ["day", "month"],
        "PREFER_DATES_FROM": "past",
    }
    moment: datetime | None = dateparser.parse(text, languages=_LANGUAGES, settings=settings)
    return moment.replace(tzinfo=home) if moment and not moment.tzinfo else moment
