"""What a chat can choose for a feed, and how each choice is typed."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bot.commands.chats.typed_values import is_off, tidy
from config.errors import DaybriefError
from storage.tables.feeds import PagePolicy

LIGHTEST, HEAVIEST = 0.1, 10.0
_LONGEST_NAME = 100
_LONGEST_TAG = 40
_MOST_TAGS = 20
_DAYS_IN = {"h": 1 / 24, "小时": 1 / 24, "d": 1, "天": 1, "日": 1, "w": 7, "周": 7}


@dataclass(frozen=True)
class Choice:
    name: str
    field: str  # Of the subscription.
    words: str  # A pattern for what people call it.
    read: Callable[[str], object]
    is_switch: bool = False  # Its name alone turns it on.


def read_name(typed: str) -> str:
    return " ".join("".join(c for c in typed if c.isprintable() or c.isspace()).split()).strip('"“”')[
        :_LONGEST_NAME
    ]


def read_tags(typed: str) -> list[str]:
    """Commas part them where there are any, so that a tag can have two words."""
    if is_off(typed):
        return []
    parts = re.split(r"[,，、;；]" if re.search(r"[,，、;；]", typed) else r"\s+", typed)
    tags = list(dict.fromkeys(filter(None, (read_name(part).lstrip("#＃") for part in parts))))
    if len(tags) > _MOST_TAGS or any(len(tag) > _LONGEST_TAG for tag in tags):
        raise DaybriefError("feeds.bad_tags", most=_MOST_TAGS, longest=_LONGEST_TAG)
    return tags


def _read_weight(typed: str) -> float:
    named = {"low": "0.5", "低": "0.5", "normal": "1", "普通": "1", "high": "2", "高": "2"}
    text = named.get(tidy(typed), tidy(re.sub(r"^\s*\.", "0.", typed))).replace(",", ".").strip("x×倍")
    if not re.fullmatch(r"\d{1,3}(?:\.\d{1,4})?", text) or not LIGHTEST <= float(text) <= HEAVIEST:
        raise DaybriefError("feeds.bad_weight", least=LIGHTEST, most=round(HEAVIEST))
    return float(text)


def _read_age(typed: str) -> float | None:
    if is_off(typed):
        return None
    found = re.fullmatch(
        r"(\d{1,4}(?:\.\d{1,4})?) ?个?(?:(h|d|w)(?:ours?|rs?|ays?|eeks?)?|(小时|天|日|周))?", tidy(typed)
    )
    if not found or not float(found[1]):
        raise DaybriefError("feeds.bad_age")
    return float(found[1]) * _DAYS_IN[found[2] or found[3] or "d"]


def _read_switch(typed: str) -> bool:
    if not is_off(typed) and tidy(typed) not in ("", "on", "yes", "true", "开", "开启", "是"):
        raise DaybriefError("feeds.bad_switch")
    return not is_off(typed)


def _read_policy(typed: str) -> PagePolicy:
    if is_off(typed) or tidy(typed) == "从不":
        return PagePolicy.NEVER
    try:
        return PagePolicy({"自动": "auto", "总是": "always", "始终": "always"}.get(tidy(typed), tidy(typed)))
    except ValueError as error:
        raise DaybriefError("feeds.bad_pages") from error


CHOICES = (
    Choice(
        "name", "name", "name|rename|名称|名字|改名", lambda typed: "" if is_off(typed) else read_name(typed)
    ),
    Choice("weight", "weight", "weight|权重", _read_weight),
    Choice("star", "starred", "star|starred|星标|加星", _read_switch, is_switch=True),
    Choice("unstar", "starred", "unstar|取消星标", lambda typed: not _read_switch(typed), is_switch=True),
    Choice("tags", "tags", "tags?|标签", read_tags),
    Choice("age", "max_age_days", "(?:max(?:imum)?[ _-]?)?age|时效", _read_age),
    Choice("pages", "pages", "pages?|正文", _read_policy),
    Choice("local", "local_only", "local(?:[ _-]?only)?|仅本地", _read_switch, is_switch=True),
)
