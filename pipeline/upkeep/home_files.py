"""The home as files: who is using it, who may read it, and how large it is."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from config.home import SETTINGS_FILE
from config.home_lock import service_lock

_HOLD_SECRETS = (SETTINGS_FILE, "daybrief.db*", "daybrief.log*", "host.json", "backups", "chroma")
_OTHERS = 0o077


def service_is_running(home: Path) -> bool:
    lock = service_lock(home)
    try:
        # A lock file made here, by root, would shut the service's own user out.
        if Path(lock.lock_file).exists():
            lock.acquire(blocking=False)
            lock.release()
    except Timeout:
        return True
    return False


def open_to_others(home: Path) -> list[Path]:
    """Such as a settings file that was written in an editor. Windows does not go by these bits."""
    if sys.platform == "win32" or not home.stat().st_mode & 0o011:
        return []
    return [path for name in _HOLD_SECRETS for path in home.glob(name) if path.stat().st_mode & _OTHERS]


def make_private(home: Path) -> None:
    for path in open_to_others(home):
        with suppress(OSError):  # It may be mounted read-only. `doctor` names it.
            path.chmod(path.stat().st_mode & ~_OTHERS)


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).lstat().st_size
    return total
