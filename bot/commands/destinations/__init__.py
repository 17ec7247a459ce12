"""Sending a chat's briefings to email, team chats and other services as well."""

from bot.commands.spec import Command, Role

COMMANDS = [Command("deliver", "bot.commands.destinations.deliver:deliver", "url", role=Role.OWNER)]
