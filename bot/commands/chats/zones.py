"""Time zones, as people name them: a city, a country, an abbreviation or an offset."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from babel import Locale
from babel.core import get_global

from bot.commands.chats.typed_values import tidy
from config.errors import DaybriefError

# In the order of the string chats.common_zones.
COMMON = ("Asia/Shanghai", "Europe/London", "Europe/Berlin", "America/New_York", "America/Los_Angeles", "UTC")

# What the zone database and CLDR lack, or read otherwise than people mean.
_ALSO_CALLED = {
    "Asia/Shanghai": "beijing 北京 china 中国 shenzhen 深圳 guangzhou 广州 hangzhou 杭州 chengdu 成都 "
    "nanjing 南京 wuhan 武汉 xian 西安 tianjin 天津 suzhou 苏州 chongqing 重庆",
    "Asia/Kolkata": "delhi newdelhi mumbai bangalore bengaluru chennai 新德里 孟买",
    "Asia/Tokyo": "jst osaka 大阪",
    "Asia/Hong_Kong": "hkt hk",
    "Asia/Singapore": "sgt",
    "Asia/Seoul": "kst",
    "Asia/Taipei": "台湾 台灣",
    "America/Los_Angeles": "pst pdt pt pacific sanfrancisco sf la seattle california 旧金山 西雅图 美西",
    "America/Denver": "mst mdt mt mountain",
    "America/Chicago": "cdt ct central houston dallas austin",
    "America/New_York": "est edt et eastern nyc boston washington miami atlanta 波士顿 华盛顿 美东",
    "Europe/London": "bst uk england britain",
    "Europe/Berlin": "cet cest germany munich frankfurt 德国",
    "Australia/Sydney": "aest aedt",
    "UTC": "utc gmt z",
}
_AMBIGUOUS = {
    "cst": ["Asia/Shanghai", "America/Chicago"],
    "ist": ["Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"],
}
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+−–-]) ?(\d{1,2})(?::?(\d\d)|(\.5))?")


def read_zone(typed: str) -> str:
    text = tidy(typed[:100])
    text = re.sub(r"([东東西])(.{1,2})[区區]", _numbered_zone, text)
    if offset := _OFFSET.fullmatch(text):
        minutes = int(offset[2]) * 60 + (30 if offset[4] else int(offset[3] or 0))
        found = _with_offset(timedelta(minutes=minutes if offset[1] == "+" else -minutes))
    else:
        found = _zones_by_name().get(_key(text), [])
    if len(found) > 1:
        raise DaybriefError("chats.several_zones", typed=typed[:60], zones=", ".join(found[:8]))
    if not found:
        raise DaybriefError("chats.not_a_zone", typed=typed[:60])
    return found[0]


def zones_like(typed: str) -> list[str]:
    if not (key := _key(tidy(typed))):
        return list(COMMON)
    names = sorted(
        (name for name in _zones_by_name() if key in name), key=lambda name: (name.find(key), len(name))
    )
    return list(dict.fromkeys(zone for name in names for zone in _zones_by_name()[name]))[:25]


def zone_label(zone: str) -> str:
    """The database's own names for fixed offsets have the sign reversed."""
    is_fixed = zone.startswith(("Etc/GMT", "Etc/UTC"))
    return "UTC" + zone[7:].translate(str.maketrans("+-", "-+")) if is_fixed else zone


def _numbered_zone(found: re.Match[str]) -> str:
    numbers = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
    hours = numbers.index(found[2]) + 1 if found[2] in numbers else found[2]
    return f"{'-' if found[1] == '西' else '+'}{hours}"


def _with_offset(offset: timedelta) -> list[str]:
    hours, rest = divmod(offset, timedelta(hours=1))
    if not rest:
        return [] if not -12 <= hours <= 14 else [f"Etc/GMT{-hours:+}" if hours else "UTC"]
    year = datetime.now(UTC).year
    seasons = {
        zone: {datetime(year, month, 1, tzinfo=ZoneInfo(zone)).utcoffset() for month in (1, 7)}
        for zone in sorted(available_timezones(), key=lambda zone: (zone != "Asia/Kolkata", zone))
        if "/" in zone
    }
    steady = [zone for zone, offsets in seasons.items() if offsets == {offset}]
    return (steady or [zone for zone, offsets in seasons.items() if offset in offsets])[:1]


def _key(name: str) -> str:
    return re.sub(
        r"\b(?:standard|daylight|time|zone|timezone|city)\b|时间|时区|市$|[\s_.'’-]",
        "",
        tidy(name).replace("_", " "),
    )


@cache
def _zones_by_name() -> dict[str, list[str]]:
    known = {zone for zone in available_timezones() if "/" in zone and zone[0].isupper()}
    names: dict[str, list[str]] = defaultdict(list)
    for locale in map(Locale.parse, ("en", "zh", "zh_Hant")):
        for code, zones in get_global("territory_zones").items():
            if country := locale.territories.get(code):
                names[_key(country)] = sorted(known.intersection(zones))
        for zone, details in locale.time_zones.items():
            if "city" in details and zone in known:
                names[_key(details["city"])] = [zone]
    for zone in sorted(known):
        if not zone.startswith("Etc/GMT"):
            names[_key(zone.rpartition("/")[2])] = names[_key(zone)] = [zone]
    for zone, others in _ALSO_CALLED.items():
        names |= {name: [zone] for name in others.split()}
    return dict(names) | _AMBIGUOUS
