"""Who has a home open."""

from pathlib import Path

from filelock import FileLock

from config.home import create_home


def home_lock(home: Path) -> FileLock:
    """Whoever holds it may open embedded Chroma, which a second writer would corrupt silently."""
    create_home(home)
    return FileLock(home / "home.lock", blocking=False, thread_local=False)


def service_lock(home: Path) -> FileLock:
    """Held for as long as `daybrief run` runs."""
    return FileLock(home / "service.lock")
