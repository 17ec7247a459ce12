"""What passes between a terminal and the process that has the home open."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from bot.messages.incoming import Incoming
from bot.messages.message import File


@dataclass(frozen=True)
class Call:
    incoming: Incoming
    command_line: Path | None = None  # The working folder of a one-off command; None in a conversation.
    json: bool = False
    styled: bool = False


@dataclass(frozen=True)
class Output:
    text: str
    file: File | None = None
    failed: bool = False
    keys: dict[str, str] = field(default_factory=dict)  # The command that each letter stands for.
    id: str = ""  # What a press names as the message pressed.


class Screen(Protocol):
    def progress(self, text: str, done: int, total: int) -> None: ...

    def show(self, output: Output) -> None:
        """Returns once it is on the screen, and raises if it could not be written."""
