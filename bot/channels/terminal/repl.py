"""The conversation in the terminal."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from unicodedata import normalize

from bot.channels.terminal.files import is_file, looks_like_a_path, take_files
from bot.channels.terminal.protocol import Call, Output
from bot.channels.terminal.screen import TerminalScreen, is_styled
from bot.channels.terminal.session import TerminalSession
from bot.commands.catalogue import COMMANDS
from bot.conversation.input_parser import split_command, split_quote
from bot.messages.incoming import AT_THE_TERMINAL, TERMINAL, Incoming
from config.errors import DaybriefError
from config.strings import say

_LEAVING = {"/quit", "/exit", "quit", "exit", "退出"}


def converse(session: TerminalSession, options: dict[str, str | bool], language: str = "en") -> None:
    """Plain text is a reply to the last briefing or answer, and a line that starts with ">" quotes it.

    A letter presses that button of the last message.
    """
    quoted, last = "", Output("")
    for line in _lines(language):
        if line.lower() in _LEAVING:
            return
        if split_quote(line)[0]:
            quoted += line + "\n"
        elif line or quoted:
            if command := last.keys.get(normalize("NFKC", line).lower().strip("[]")):
                shown = say_line(session, f"/{command}", options, pressed=last.id)
            else:
                shown = say_line(session, line if split_command(line) else quoted + line, options)
            # After a slip, the buttons above it still work.
            quoted, last = "", shown if shown.id else last
    if quoted:
        say_line(session, quoted, options)


def say_line(
    session: TerminalSession, line: str, options: dict[str, str | bool], pressed: str = ""
) -> Output:
    """`pressed` is the id of the message whose button the line stands for."""
    screen = TerminalScreen(conversation=True)
    incoming = Incoming(
        TERMINAL, AT_THE_TERMINAL, text=line, options=options, reply_to=pressed, pressed=bool(pressed)
    )
    try:
        if not pressed:
            _attach_files(incoming)
        session.call(Call(incoming, styled=is_styled()), screen)
    except DaybriefError as error:
        screen.show(Output(str(error), failed=True))
    finally:
        screen.clear()
    return screen.shown


def _attach_files(incoming: Incoming) -> None:
    """A file's path, alone or after a command that takes files, is an upload."""
    name, rest = split_command(incoming.text) or ("", incoming.text)
    if name and not (name in COMMANDS and COMMANDS[name].takes_files):
        return
    # A file dragged into the window is typed in quotes, or with its spaces escaped.
    path = rest.strip("'\"").replace("\\ ", " ")
    is_one_file = looks_like_a_path(path) and is_file(path)
    if is_one_file or name:
        words, incoming.uploads = take_files([path] if is_one_file else rest.split())
        incoming.text = " ".join([f"/{name}", *words]) if name else ""


def _lines(language: str) -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from (line.strip().lstrip("\ufeff") for line in sys.stdin)
        return
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives `input` editing and history)
    print(say(language, "cli.chat_intro"), end="\n\n")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("you> ").strip()
    print()
