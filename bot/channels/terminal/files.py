"""The terminal's uploads and downloads, which are files on its own machine."""

import os
from itertools import count
from pathlib import Path

from bot.messages.incoming import MAX_UPLOAD_BYTES
from bot.messages.message import File
from config.errors import DaybriefError


def save(file: File) -> Path:
    """Into the working folder, under a name that is free."""
    name = Path(Path(file.name).name)
    names = (name.with_stem(f"{name.stem}-{number}") if number > 1 else name for number in count(1))
    path = next(path for path in names if not path.exists())
    path.touch(mode=0o600)
    path.write_bytes(file.content)
    return path.absolute()


def take_files(words: list[str]) -> tuple[list[str], list[File]]:
    """Sorts the words that name a file, which the terminal reads with its user's rights, from the others."""
    others, files = [], []
    for word in words:
        if not is_file(word):
            if looks_like_a_path(word):
                raise DaybriefError("cli.no_such_file", path=word)
            others.append(word)
            continue
        path = Path(word).expanduser()
        try:
            with path.open("rb") as opened:
                content = opened.read(MAX_UPLOAD_BYTES + 1)
        except OSError as error:
            raise DaybriefError("cli.cannot_read", path=word, reason=error.strerror) from error
        if len(content) > MAX_UPLOAD_BYTES:
            raise DaybriefError("cli.file_too_large", path=word, most=MAX_UPLOAD_BYTES // 1_000_000)
        files.append(File(path.name, content))
    return others, files


def is_file(word: str) -> bool:
    """Pipes count. Unlike pathlib, os.path does not raise for an unknown user or a long word."""
    path = os.path.expanduser(word)  # noqa: PTH111
    return "://" not in word and os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112


def looks_like_a_path(word: str) -> bool:
    bare_file = "/" not in word and word.lower().endswith(
        (".opml", ".xml", ".txt", ".csv", ".json", ".rss", ".atom")
    )
    return "://" not in word and (bare_file or word.startswith(("./", "../", "~/", "/")))
