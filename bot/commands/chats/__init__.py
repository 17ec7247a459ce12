"""A chat's own affairs: starting, settings, status, and who is let in."""

from bot.commands.spec import Command, Role

COMMANDS = [
    Command("start", "bot.commands.chats.onboarding:start", "answer", role=Role.ADMIN),
    Command(
        "settings",
        "bot.commands.chats.settings:settings",
        "change",
        suggest="bot.commands.chats.settings:suggest",
    ),
    Command("status", "bot.commands.chats.status:status"),
    Command("help", "bot.commands.chats.help:show_help", "command"),
    Command("chats", "bot.commands.chats.admission:chats_command", "action", role=Role.OWNER),
    Command("invite", "bot.commands.chats.admission:invite", "kind", role=Role.OWNER),
    Command("channel", "bot.commands.chats.admission:channel", "name", role=Role.OWNER),
]
