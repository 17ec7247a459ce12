"""/help."""

from bot.commands.catalogue import chat_menu
from bot.commands.request import Request
from bot.commands.spec import Command, Role
from bot.message import Block, Line, Message, Span, paragraph


def show_help(request: Request) -> Message:
    menu = [command for command in chat_menu() if command.role <= max(request.role, Role.ADMIN)]
    wanted = request.text.strip("/／ ").lower()
    if command := next((command for command in menu if command.name == wanted), None):
        options = [
            [Span(f"--{option.name}", style="code"), Span(" " + request.say(command.option_help_key(option)))]
            for option in command.options
        ]
        return Message([Block([_line(request, command), *options])], personal=True)
    listing = Block([_line(request, command) for command in menu])
    return Message([paragraph(request.say("chats.help_intro")), listing], personal=True)


def _line(request: Request, command: Command) -> Line:
    return [Span(f"/{command.name}", style="code"), Span(" " + request.say(command.help_key))]
