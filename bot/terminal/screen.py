"""The real terminal: results on standard output, progress and errors on standard error."""

import os
import sys
import threading
import time
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from bot.incoming import MAX_UPLOAD_BYTES
from bot.message import File
from bot.terminal.exchange import Output
from config.errors import DaybriefError

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PROGRESS_LINE_SECONDS = 5


def is_styled() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


class TerminalScreen:
    def __init__(self, *, conversation: bool = False, json: bool = False) -> None:
        self.shown = Output("")
        self._conversation, self._json = conversation, json
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}
        self._last_line = time.monotonic()
        self._drawing = threading.Lock()

    @property
    def failed(self) -> bool:
        return self.shown.failed

    def progress(self, text: str, done: int, total: int) -> None:
        with self._drawing:
            if sys.stderr.isatty():
                self._draw_bar(text, done, total)
            elif time.monotonic() - self._last_line > _PROGRESS_LINE_SECONDS:
                print(f"{text} {done}/{total}" if total else text, file=sys.stderr)
                self._last_line = time.monotonic()

    def _draw_bar(self, text: str, done: int, total: int) -> None:
        from rich import progress
        from rich.console import Console

        if self._bars is None:
            columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
            self._bars = progress.Progress(
                *columns, progress.MofNCompleteColumn(), console=Console(stderr=True), transient=True
            )
            self._bars.start()
        if text not in self._tasks:
            self._tasks[text] = self._bars.add_task(text, total=None)
        self._bars.update(self._tasks[text], completed=done, total=total or None)

    def clear(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars, self._tasks, self._last_line = None, {}, time.monotonic()

    def show(self, output: Output) -> None:
        self.clear()
        self.shown = output
        if self._conversation:
            saved = f"\n{_save(output.file)}" if output.file else ""
            print(f"{output.text}{saved}\n", flush=True)
        elif output.file:
            sys.stdout.buffer.write(output.file.content)
            sys.stdout.flush()
            if output.text:
                print(output.text, file=sys.stderr)
        else:
            is_result = not output.failed or (self._json and output.text.startswith(("{", "[")))
            print(output.text, file=sys.stdout if is_result else sys.stderr, flush=True)


def _save(file: File) -> Path:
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
