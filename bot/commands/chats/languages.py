"""Any language by its name or its code, as people type it and as a chat is shown it."""

import re
from collections.abc import Iterable
from functools import cache

from babel import Locale

from bot.commands.chats.typed_values import read_language, tidy
from config.errors import DaybriefError

_OWN_NAMES = {"en": "English", "zh": "中文"}
_EVERY = ("all", "both", "any", "全部", "都要", "所有")


def language_names(codes: Iterable[str], language: str) -> str:
    names = Locale(language).languages
    return ", ".join(_OWN_NAMES.get(code) or names.get(code, code) for code in codes)


def read_languages(typed: str) -> list[str]:
    text = tidy(typed[:500]).replace("中英文", "zh en")
    words = filter(None, re.split(r"(?:\band\b|[\s,;、+/和])+", text))
    return sorted({_code(word) for word in words})


def read_filter(typed: str) -> list[str]:
    """Empty stands for all of them."""
    return [] if tidy(typed) in _EVERY else read_languages(typed)


def target_in(request: str) -> str:
    """The language that "translate it into French" or "翻译成英文" asks for, if any."""
    for after in re.findall(r"(?:\b(?:in|into|to) |[成为用到])(?:简体|繁体)?(?=(\w+))", tidy(request)):
        # Chinese has no space to end the name. A code is no name here: "to it" is not Italian.
        names = (
            [after] * (len(after) > 2) if after.isascii() else [after[:n] for n in range(len(after), 1, -1)]
        )
        if code := next(filter(None, map(_codes().get, names)), ""):
            return code
    return ""


def _code(word: str) -> str:
    try:
        return _codes().get(word) or read_language(word)
    except DaybriefError:
        raise DaybriefError("languages.unknown", typed=word[:60]) from None


@cache
def _codes() -> dict[str, str]:
    codes: dict[str, str] = {}
    for locale in ("en", "zh"):
        for code, name in Locale(locale).languages.items():
            if len(code) == 2:
                codes |= dict.fromkeys((code, name.lower(), re.sub("语$", "文", name.lower())), code)
    return codes
