"""Running on many machines."""

from bot.commands.spec import Command, Option, Where

_HERE = "bot.commands.hosting"

COMMANDS = [
    Command("worker", f"{_HERE}.worker:worker", where=Where.PROCESS),
    Command(
        "move", f"{_HERE}.move:move", options=(Option("database"), Option("chroma")), where=Where.PROCESS
    ),
]
