"""The real terminal: results on standard output, progress and errors on standard error."""

import os
import sys
import threading
import time
from typing import TYPE_CHECKING

from bot.channels.terminal.files import save
from bot.channels.terminal.protocol import Output
from bot.channels.terminal.rendering import plain
from bot.messages.message import File

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PROGRESS_LINE_SECONDS = 5


def is_styled() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _plain_file(file: File) -> File:
    """Also when it is piped or saved, since `cat` would show it later."""
    return file if file.name.endswith(".gz") else File(file.name, plain(file.content.decode()).encode())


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
            saved = f"\n{save(_plain_file(output.file))}" if output.file else ""
            print(f"{output.text}{saved}\n", flush=True)
        elif output.file:
            sys.stdout.buffer.write(_plain_file(output.file).content)
            sys.stdout.flush()
            if output.text:
                print(output.text, file=sys.stderr)
        else:
            is_result = not output.failed or (self._json and output.text.startswith(("{", "[")))
            print(output.text, file=sys.stdout if is_result else sys.stderr, flush=True)
