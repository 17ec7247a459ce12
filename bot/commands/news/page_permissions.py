"""Lets a web server read what is published, although the program makes every other file private."""

from collections.abc import Collection
from pathlib import Path

PUBLIC_FILE = 0o644
_OTHERS = 0o077


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & _OTHERS


def open_up(folder: Path, files: Collection[Path], home: Path) -> None:
    """The files, and each private folder that holds nothing but them or the way to them."""
    for path in filter(is_private, files):
        path.chmod(PUBLIC_FILE)
    closed = (home.resolve(), Path.home().resolve())
    held, folder = {path.name for path in files}, folder.resolve()
    for each in (folder, *folder.parents):
        if not is_private(each) or any(path.is_relative_to(each) for path in closed):
            return
        if {path.name for path in each.iterdir()} - held:
            return
        each.chmod(each.stat().st_mode | 0o055)
        held = {each.name}
