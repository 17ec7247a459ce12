"""Interface text. Each TOML file here is one area, with its languages side by side."""

import tomllib
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")


def say(language: str, key: str, /, **values: object) -> str:
    """The text for `area.name`. An `en_one` form, if there is one, is used when `count` is 1."""
    area, name = key.split(".", 1)
    forms = _area(area)[name]
    singular = forms.get(f"{language}_one") if values.get("count") == 1 else None
    return (singular or forms[language]).format(**values)


@cache
def _area(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
