"""The conversation in the terminal."""

import sys
from collections.abc import Iterator
from contextlib import suppress

from bot.commands.catalogue import COMMANDS
from bot.incoming import Incoming
from bot.reading import split_command, split_quote
from bot.terminal.exchange import AT_THE_TERMINAL, TERMINAL, Call, Output
from bot.terminal.screen import TerminalScreen, is_styled, take_files
from bot.terminal.session import TerminalSession
from config.errors import DaybriefError
from config.strings import say

_LEAVING = {"/quit", "/exit", "quit", "exit", "退出"}


def converse(session: TerminalSession, options: dict[str, str | bool]) -> None:
    """Plain text is a reply to the last briefing or answer. A line that starts with ">" quotes it."""
    quoted = ""
    for line in _lines():
        if line.lower() in _LEAVING:
            return
        if split_quote(line)[0]:
            quoted += line + "\n"
        elif line or quoted:
            say_line(session, line if split_command(line) else quoted + line, options)
            quoted = ""
    if quoted:
        say_line(session, quoted, options)


def say_line(session: TerminalSession, line: str, options: dict[str, str | bool]) -> None:
    screen = TerminalScreen(conversation=True)
    incoming = Incoming(TERMINAL, AT_THE_TERMINAL, text=line, options=options)
    name, rest = split_command(line) or ("", line)
    try:
        if name in COMMANDS and COMMANDS[name].takes_files:
            words, incoming.uploads = take_files(rest.split())
            incoming.text = " ".join([f"/{name}", *words])
        session.call(Call(incoming, styled=is_styled()), screen)
    except DaybriefError as error:
        screen.show(Output(str(error), failed=True))
    finally:
        screen.clear()


def _lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from (line.strip().lstrip("\ufeff") for line in sys.stdin)
        return
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives `input` editing and history)
    print(say("en", "cli.chat_intro"), end="\n\n")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("you> ").strip()
    print()
