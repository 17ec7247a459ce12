"""Interface text. Each TOML file here is one area, with its languages side by side."""

import os
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = ("en", "zh")
TRADITIONAL = "zh-Hant"  # Made from the "zh" text, so it has no strings of its own.


def say(language: str, key: str, /, **values: object) -> str:
    """The text for `area.name`. An `en_one` form, if there is one, is used when `count` is 1."""
    area, name = key.split(".", 1)
    forms = _area(area)[name]
    if language == TRADITIONAL:
        return traditional(forms["zh"]).format(**values)
    singular = forms.get(f"{language}_one") if values.get("count") == 1 else None
    return (singular or forms[language]).format(**values)


def language_for(locale: str) -> str:
    """What `say` takes for a locale such as zh_TW.UTF-8 or zh-hans."""
    language, *rest = re.split(r"[-_.@]", locale.lower())
    if language != "zh":
        return "en"
    return TRADITIONAL if {"hant", "tw", "hk", "mo"} & set(rest) and "hans" not in rest else "zh"


def machine_language() -> str:
    """By the locale's variables, in gettext's order."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "C")
    wanted = "" if locale.partition(".")[0] in ("C", "POSIX") else os.environ.get("LANGUAGE", "")
    return language_for(next((one for one in wanted.split(":") if one.startswith(LANGUAGES)), locale))


def traditional(text: str) -> str:
    """Simplified characters in Taiwan's standard forms. The words stay the same."""
    return str(_converter().convert(text))


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("s2tw")


@cache
def _area(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
