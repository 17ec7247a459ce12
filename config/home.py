"""Where Daybrief keeps things. Kept apart from the settings so that finding the home is instant."""

import os
from contextlib import suppress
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
    replace_durably(draft, path)


def replace_durably(draft: Path, path: Path) -> None:
    """After a power cut there is the old file or the new one, and never an empty one."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
