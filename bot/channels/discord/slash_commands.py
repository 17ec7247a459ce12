"""Makes Discord's slash commands from the catalogue, and reads them back."""

from typing import Any

from discord import AppCommandOptionType as Kind
from discord import AppCommandType

from bot.commands.catalogue import chat_menu
from bot.commands.spec import Command
from bot.messages.rendering import as_typed, label
from config.strings import say

FILE = "file"
CHINESE = ("zh-CN", "zh-TW")
# In servers that added the bot, and in direct messages with it.
REACH = {"contexts": [0, 1], "integration_types": [0]}


def definitions() -> list[Any]:
    """No command is hidden by permission: an owner need not be an admin, and the bot checks each use."""
    commands = [
        {"name": command.name, "options": _options(command)} | _worded("description", command.help_key)
        for command in chat_menu()
    ]
    menu = {"type": AppCommandType.message.value} | _worded("name", "platforms.ask_about_this")
    return [entry | REACH for entry in (*commands, menu)]


def argument_name(command: Command) -> str:
    """Discord takes one lower-case word, unlike any of the command's options."""
    name = "".join(letter if letter.isalnum() else "-" for letter in command.argument.lower()).strip("-")[:32]
    return "text" if name in (FILE, *(option.name for option in command.options)) else name


def read(command: Command, given: list[Any]) -> tuple[str, dict[str, str | bool]]:
    """The command line and the options."""
    values = {option["name"]: option["value"] for option in given}
    options = {
        option.name: True if option.flag else as_typed(values[option.name])
        for option in command.options
        if values.get(option.name)
    }
    return as_typed(f"/{command.name} {values.get(argument_name(command), '')}"), options


def suggestion_source(command: Command, name: str) -> str:
    return next((option.suggest for option in command.options if option.name == name), command.suggest)


def _options(command: Command) -> list[dict[str, Any]]:
    options = []
    if command.argument:
        options.append(_option(argument_name(command), Kind.string, command.help_key, command.suggest))
    if command.takes_files:
        options.append(_option(FILE, Kind.attachment, "platforms.file"))
    for option in command.options:
        kind = Kind.boolean if option.flag else Kind.string
        options.append(_option(option.name, kind, command.option_help_key(option), option.suggest))
    return options


def _option(name: str, kind: Kind, help_key: str, suggest: str = "") -> dict[str, Any]:
    option = {"name": name, "type": kind.value} | _worded("description", help_key)
    return option | ({"autocomplete": True} if suggest else {})


def _worded(field: str, key: str) -> dict[str, Any]:
    return {
        field: label(say("en", key), 100),
        f"{field}_localizations": dict.fromkeys(CHINESE, label(say("zh", key), 100)),
    }
