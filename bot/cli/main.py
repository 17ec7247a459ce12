"""The entry point of `daybrief`."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from bot.cli import arguments
from bot.commands.spec import Invocation, Where
from config.errors import DaybriefError
from config.strings import machine_language


def main() -> None:
    os.umask(0o077)  # The home holds tokens and what people read.
    # Matrices here are small, and idle threads of NumPy's and SciPy's would spin after each product.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # By default it keeps sweeping imports and lists of articles, to no gain.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = run(sys.argv[1:])
    gc.freeze()  # All is closed by now, and a last sweep would take a fifth of a second.
    sys.exit(status)


def run(words: Sequence[str]) -> int:
    """Returns the exit status."""
    try:
        if not words or words[0] in ("-h", "--help"):
            print(arguments.overview())
            return 0
        if words[0] in ("-V", "--version"):
            from importlib.metadata import version

            print(version("daybrief"))
            return 0
        return _dispatch(arguments.parse(words))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader left. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        from bot.channels.terminal.rendering import plain

        print(plain(_explain(error)), file=sys.stderr)
        return 1


def _dispatch(typed: Invocation) -> int:
    command = arguments.COMMANDS[typed.name]
    if command.where is not Where.PROCESS:
        from bot.cli.calls import call_once

        return call_once(command, typed)
    if (message := resolve_name(command.handler)(typed)) is None:
        return 0
    from bot.channels.terminal.rendering import as_json, draw
    from bot.channels.terminal.screen import is_styled

    print(as_json(message) if typed.json else draw(message, styled=is_styled(), command_prefix="daybrief "))
    return int(message.failed)


def _explain(error: Exception) -> str:
    if isinstance(error, DaybriefError):
        return error.text(machine_language())
    from storage.database import explain_failure

    if expected := explain_failure(error):
        return expected.text(machine_language())
    raise error
