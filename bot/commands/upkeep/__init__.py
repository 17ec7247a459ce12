"""Looking after a home: backups, the indexes, and a chat's own data."""

from bot.commands.spec import Command, Option, Role, Where

_HERE = "bot.commands.upkeep"

COMMANDS = [
    Command("data", f"{_HERE}.chat_data:export_data", role=Role.ADMIN),
    Command("erase", f"{_HERE}.chat_data:erase", "code", (Option("yes", flag=True),), Role.ADMIN),
    Command("backup", f"{_HERE}.backups:backup", "file", where=Where.PROCESS),
    Command("restore", f"{_HERE}.backups:restore", "file", where=Where.PROCESS),
    Command("reindex", f"{_HERE}.indexes:reindex_now", where=Where.TERMINAL),
    Command("tidy", f"{_HERE}.indexes:tidy", where=Where.TERMINAL),
]
