"""A chat's settings: what each is called, how it is read, and how it is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.commands.chats import typed_values as typed
from bot.commands.chats.languages import language_names, read_filter, read_languages
from bot.commands.chats.zones import COMMON, read_zone, zone_label
from bot.commands.request import Request, whole_number
from bot.commands.schedule import next_times
from bot.commands.spec import Role
from config.errors import DaybriefError
from config.strings import TRADITIONAL, language_for, say
from storage.queries.messaging import chats
from storage.tables.chats import Chat

LONGEST_BRIEFING = 50
LANGUAGE_NAMES = {"en": "English", "zh": "中文"}
_HEADLINES_ONLY = dict.fromkeys(("headlines", "标题", "仅标题", "只看标题"), True) | dict.fromkeys(
    ("summaries", "full", "摘要", "带摘要"), False
)
_TRADITIONAL = dict.fromkeys(("traditional", "繁体", "正体"), True) | dict.fromkeys(
    ("original", "simplified", "简体", "不转换"), False
)
_TIMING = {"times", "weekdays", "zone", "paused", "recap_weekday"}


@dataclass(frozen=True)
class Preference:
    name: str
    also_called: str
    read: Callable[[str], dict[str, object]]  # The columns that a typed value sets.
    show: Callable[[Chat], str]
    choices: Sequence[str]  # Offered as buttons.


def _quiet_hours(text: str) -> dict[str, object]:
    times = ["00:00"] * 2 if typed.is_off(text) else typed.read_times(text)
    if len(times) != 2:
        raise DaybriefError("chats.not_quiet_hours")
    return {"quiet_from": times[0], "quiet_until": times[1]}


def _recap_day(text: str) -> dict[str, object]:
    days = [] if typed.is_off(text) else typed.read_weekdays(text)
    if len(days) > 1:
        raise DaybriefError("chats.one_recap_day")
    return {"recap_weekday": days[0] if days else None}


def _layout(text: str) -> dict[str, object]:
    if (name := typed.tidy(text).removesuffix(" only")) not in _HEADLINES_ONLY:
        raise DaybriefError("chats.not_a_layout")
    return {"headlines_only": _HEADLINES_ONLY[name]}


def _language(text: str) -> dict[str, object]:
    """A name such as 繁體中文 or zh-TW chooses the characters too."""
    name = typed.tidy(text)
    values: dict[str, object] = {"language": typed.read_language(text)}
    if name.startswith(("繁体", "traditional")) or language_for(name) == TRADITIONAL:
        return values | {"traditional": True}
    return (
        values | {"traditional": False} if name.startswith(("简体", "simplified", "zh-", "zh_")) else values
    )


def _characters(text: str) -> dict[str, object]:
    if (name := typed.tidy(text).removesuffix("字")) not in _TRADITIONAL:
        raise DaybriefError("languages.not_characters")
    return {"traditional": _TRADITIONAL[name]}


def _days(chat: Chat, days: Sequence[int]) -> str:
    if len(days) in (0, 7):
        return say(chat.language, "chats.every_day" if days else "chats.off")
    names = say(chat.language, "chats.day_names").split()
    return " ".join(names[day] for day in days)


PREFERENCES = [
    Preference(
        "times",
        "time hour hours at 时间",
        lambda text: {"times": sorted(set(typed.read_times(text)))},
        lambda chat: ", ".join(chat.times),
        ("07:00", "08:00", "09:00", "18:00", "08:00 18:00"),
    ),
    Preference(
        "days",
        "day weekdays weekday 星期 日期",
        lambda text: {"weekdays": typed.read_weekdays(text)},
        lambda chat: _days(chat, chat.weekdays),
        ("daily", "weekdays", "weekends"),
    ),
    Preference(
        "zone",
        "timezone tz 时区",
        lambda text: {"zone": read_zone(text)},
        lambda chat: zone_label(chat.zone),
        COMMON,
    ),
    Preference(
        "length",
        "stories limit 长度 条数 篇幅",
        lambda text: {
            "length": whole_number(text.removesuffix("条").removesuffix("stories"), 1, LONGEST_BRIEFING)
        },
        lambda chat: str(chat.length),
        ("5", "10", "15", "20"),
    ),
    Preference(
        "layout",
        "版式 排版",
        _layout,
        lambda chat: say(chat.language, "chats.headlines_only" if chat.headlines_only else "chats.summaries"),
        ("summaries", "headlines"),
    ),
    Preference(
        "language",
        "lang 语言",
        _language,
        lambda chat: LANGUAGE_NAMES[chat.language],
        tuple(LANGUAGE_NAMES),
    ),
    Preference(
        "languages",
        "articles 文章语言",
        lambda text: {"article_languages": read_filter(text)},
        lambda chat: (
            language_names(chat.article_languages, chat.language) or say(chat.language, "languages.all")
        ),
        ("all", *LANGUAGE_NAMES),
    ),
    Preference(
        "reads",
        "read 能读 阅读语言 能读的语言",
        lambda text: {"also_reads": [] if typed.is_off(text) else read_languages(text)},
        lambda chat: language_names(chat.reads, chat.language),
        ("none", "en zh"),
    ),
    Preference(
        "characters",
        "script 字形 简繁",
        _characters,
        lambda chat: say(
            chat.language, "languages.traditional" if chat.traditional else "languages.as_written"
        ),
        ("original", "traditional"),
    ),
    Preference(
        "quiet",
        "免打扰 勿扰",
        _quiet_hours,
        lambda chat: (
            say(chat.language, "chats.off")
            if chat.quiet_from == chat.quiet_until
            else f"{chat.quiet_from}–{chat.quiet_until}"
        ),
        ("22:00-08:00", "23:00-07:00", "off"),
    ),
    Preference(
        "recap",
        "周报 回顾",
        _recap_day,
        lambda chat: _days(chat, [] if chat.recap_weekday is None else [chat.recap_weekday]),
        ("fri", "sat", "sun", "off"),
    ),
]
BY_NAME = {name: each for each in PREFERENCES for name in (each.name, *each.also_called.split())}


def choice_label(chat: Chat, preference: Preference, choice: str) -> str:
    """How the setting would read with this choice."""
    if preference.name == "zone":
        return say(chat.language, "chats.common_zones").split("|")[COMMON.index(choice)]
    return preference.show(Chat.model_validate(chat, update=preference.read(choice)))


def apply(request: Request, values: dict[str, object]) -> None:
    request.require(Role.ADMIN)
    with request.app.db.write() as session:
        chats.change(session, request.chat, **values)
        if _TIMING & set(values):
            chats.change(session, request.chat, **next_times(request.chat, request.now))


def local_time(chat: Chat, moment: datetime) -> str:
    local = moment.astimezone(ZoneInfo(chat.zone))
    return f"{_days(chat, [local.weekday()])} {local:%Y-%m-%d %H:%M}"
