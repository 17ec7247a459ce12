from bot.commands.spec import Command

COMMANDS: list[Command] = []
