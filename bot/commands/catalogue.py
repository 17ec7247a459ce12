"""Every command, by name. Quick to import: handlers load on first use."""

from bot.commands import chats, feeds, hosting, news, questions, upkeep
from bot.commands.spec import Command, Where

COMMANDS: dict[str, Command] = {
    command.name: command
    for area in (news, questions, feeds, chats, upkeep, hosting)
    for command in area.COMMANDS
}


def chat_menu() -> list[Command]:
    return [command for command in COMMANDS.values() if command.where is Where.EVERYWHERE]
