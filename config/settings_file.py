"""Reads and writes the settings: the file in the home, overridden by the environment."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from config.errors import DaybriefError
from config.home import SETTINGS_FILE, create_home, home_folder, write_private
from config.settings import Settings

PREFIX = "DAYBRIEF_"
MAX_BYTES = 1_000_000


def load_settings(home: Path | None = None) -> Settings:
    home = home or home_folder()
    values, overrides = _file_values(home / SETTINGS_FILE), environment_values()
    if "home" not in overrides and Path(str(values.get("home", home))).expanduser() != home:
        raise DaybriefError("settings.other_home", path=home / SETTINGS_FILE)
    return check_settings(values | overrides | {"home": home})


def environment_settings(home: Path) -> Settings:
    """Without the file, for the commands that have to work when it is ruined."""
    return check_settings(environment_values() | {"home": home})


def check_settings(values: Mapping[str, object]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        # The value is left out: it may be a secret.
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        name = str(first["loc"][0]) if first["loc"] else SETTINGS_FILE
        raise DaybriefError("settings.invalid", name=name, reason=reason) from None


def save_settings(home: Path, changes: Mapping[str, object]) -> None:
    """Keeps the user's comments and other keys."""
    import tomlkit

    path = home / SETTINGS_FILE
    document = tomlkit.parse(_read(path))
    for key in [key for key in document if _field_name(key) in changes]:
        del document[key]
    document.update(changes)
    create_home(home)
    write_private(path, tomlkit.dumps(document))


def mistyped_variables() -> list[DaybriefError]:
    """Only reported, never fatal: Docker and Kubernetes invent variables with our prefix."""
    names = (name for name in os.environ if name.startswith(PREFIX))
    return [_unknown(name, PREFIX) for name in names if _field_name(name) not in Settings.model_fields]


def environment_values() -> dict[str, object]:
    names = {name: os.environ.get(PREFIX + name.upper(), "").strip() for name in Settings.model_fields}
    return {name: value for name, value in names.items() if value}


def _file_values(path: Path) -> dict[str, object]:
    try:
        table = tomllib.loads(_read(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DaybriefError("settings.unreadable", path=path, reason=error) from error
    values: dict[str, object] = {}
    for key, value in table.items():
        if (name := _field_name(key)) not in Settings.model_fields:
            raise _unknown(key)
        if name in values:
            raise DaybriefError("settings.twice", name=name)
        values[name] = value.strip() if isinstance(value, str) else value
    return {name: value for name, value in values.items() if value != ""}


def _read(path: Path) -> str:
    if not path.exists():
        return ""
    if path.stat().st_size > MAX_BYTES:
        raise DaybriefError("settings.too_large", path=path)
    from charset_normalizer import from_path

    text = from_path(path, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if text is None:
        raise DaybriefError("settings.not_text", path=path)
    return str(text)


def _field_name(key: str) -> str:
    return key.upper().replace("-", "_").removeprefix(PREFIX).lower()


def _unknown(key: str, prefix: str = "") -> DaybriefError:
    [nearest] = difflib.get_close_matches(_field_name(key), Settings.model_fields, n=1, cutoff=0)
    return DaybriefError(
        "settings.unknown", name=key, nearest=prefix + nearest.upper() if prefix else nearest
    )
