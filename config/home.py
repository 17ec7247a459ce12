"""Where Daybrief keeps things. Kept apart from the settings so that finding the home is instant."""

import os
from pathlib import Path

import platformdirs

from config.errors import DaybriefError

SETTINGS_FILE = "settings.toml"


def home_folder() -> Path:
    named = os.environ.get("DAYBRIEF_HOME")
    return Path(named).expanduser().absolute() if named else platformdirs.user_data_path("daybrief")


def create_home(home: Path) -> None:
    """Private to its user: it holds tokens and feed passwords."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise DaybriefError("settings.bad_home", path=home, reason=error.strerror) from error


def write_private(path: Path, text: str) -> None:
    """Replaces a file in one step, readable by its user alone."""
    draft = path.with_name(f".{path.name}.new")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
