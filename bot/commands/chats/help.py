"""/help: the commands by topic, then a topic's commands, then one command's options."""

from bot.commands.request import Request
from bot.commands.spec import Command, Role, Where
from bot.messages.message import Block, Button, Line, Message, Span, in_rows, paragraph, with_commands

# A command that is not named here goes under "chat", or under "owner" if it is for owners.
_TOPICS = {
    "reading": ("brief", "latest", "story", "recap", "save"),
    "asking": ("ask", "search", "read"),
    "sources": ("add", "remove", "feeds", "import", "export"),
    "tuning": ("like", "dislike", "votes", "follow", "mute", "filter", "split", "merge", "why"),
    "chat": (),
    "owner": (),
}


def show_help(request: Request) -> Message:
    is_owner = request.role is Role.OWNER and request.private
    offered = (command for command in request.commands.values() if command.where is Where.EVERYWHERE)
    menu = [command for command in offered if is_owner or command.role < Role.OWNER]
    topics = {topic: listed for topic in _TOPICS if (listed := [c for c in menu if _topic(c) == topic])}
    names = {topic: request.say(f"chats.topic_{topic}") for topic in topics}
    wanted = request.text.strip("/／ ").lower()
    if command := next((command for command in menu if command.name == wanted), None):
        return Message([Block([_line(request, command), *_options(request, command)])], personal=True)
    if topic := next((topic for topic in topics if wanted in (topic, names[topic].lower())), None):
        lines = [_line(request, command) for command in topics[topic]]
        blocks = [Block(lines, [Span(names[topic])]), with_commands(request.say("chats.help_on_one"))]
    else:
        lines = [[Span(names[topic], style="bold"), *_names(listed)] for topic, listed in topics.items()]
        blocks = [paragraph(request.say("chats.help_intro")), Block(lines)]
    buttons = [Button(name, f"help {other}") for other, name in names.items() if other != topic]
    return Message(blocks, in_rows(buttons, 3), replaces=True, personal=True)


def _topic(command: Command) -> str:
    rest = "owner" if command.role is Role.OWNER else "chat"
    return next((topic for topic, names in _TOPICS.items() if command.name in names), rest)


def _names(commands: list[Command]) -> Line:
    return [span for command in commands for span in (Span(" "), Span(f"/{command.name}", style="code"))]


def _line(request: Request, command: Command) -> Line:
    return [Span(f"/{command.name}", style="code"), Span(" " + request.say(command.help_key))]


def _options(request: Request, command: Command) -> list[Line]:
    return [
        [Span(f"--{option.name}", style="code"), Span(" " + request.say(command.option_help_key(option)))]
        for option in command.options
    ]
