"""Draws a neutral message as terminal text."""

import json
import re
from itertools import count, product
from string import ascii_lowercase
from urllib.parse import quote

from bot.messages.message import Block, Button, Line, Message, Span
from bot.messages.rendering import escape_controls

# Escape sequences in feed text could rewrite the screen, and direction marks could disguise a link.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _CONTROLS.sub("", text)


def as_json(message: Message) -> str:
    data = {"text": message.text()} if message.data is None else message.data
    return escape_controls(json.dumps(data, ensure_ascii=False, default=str))


def draw(message: Message, *, styled: bool, command_prefix: str) -> str:
    """For a one-off command, where a button can only be the command to type next."""
    buttons = (button for row in message.buttons for button in row)
    hints = ([Span(f"{b.label}: "), Span(command_prefix + b.command, style="code")] for b in buttons)
    parts = [_block(block, styled) for block in message.blocks]
    return "\n\n".join(filter(None, [*parts, "\n".join("  " + _line(hint, styled) for hint in hints)]))


def draw_with_keys(message: Message, *, styled: bool) -> tuple[str, dict[str, str]]:
    """For a conversation, where a button is pressed by its letter or number. Also returns their commands."""
    keys: dict[str, str] = {}
    letters = ("".join(key) for size in count(1) for key in product(ascii_lowercase, repeat=size))

    def row(buttons: list[Button]) -> str:
        line = []
        for button in buttons:
            key = button.label if button.label.isdecimal() else next(letters)
            keys[key] = button.command
            line += [
                Span(f"  [{key}]", style="code"),
                Span("" if key == button.label else f" {button.label}"),
            ]
        return _line(line, styled)

    parts = []
    for block in message.blocks:
        # A story is opened by the number or id that it shows.
        own = [] if block.subject and block.subject.story_id else block.buttons
        parts.append("\n".join(filter(None, [_block(block, styled), row(own)])))
    parts.append("\n".join(map(row, message.buttons)))
    return "\n\n".join(filter(None, parts)), keys


def _block(block: Block, styled: bool) -> str:
    indent = "   " if block.title else ""
    title = [_line(block.title, styled, "bold")] if block.title else []
    known = {span.url for span in block.title}
    lines = [[Span(s.text, style=s.style) if s.url in known else s for s in line] for line in block.lines]
    return "\n".join(title + [indent + _line(line, styled) for line in lines + block.folded])


def _line(line: Line, styled: bool, base: str = "") -> str:
    """Not every terminal follows hyperlinks, so a line's only link is also spelled out."""
    alone = sum(bool(span.url) for span in line) == 1
    pieces, below = [], ""
    for span in line:
        text, url = plain(span.text), quote(span.url, safe="%/:?#[]@!$&'()*+,;=~")
        if url and text != span.url:
            if alone:
                below = "\n   " + _styled(url.partition("#:~:")[0] if styled else url, "dim", url, styled)
            elif not styled:
                text += f" <{url}>"
        pieces.append(_styled(text, {"code": "cyan"}.get(span.style, span.style) or base, url, styled))
    return "".join(pieces) + below


def _styled(text: str, style: str, url: str, styled: bool) -> str:
    if not styled:
        return text
    from rich.style import Style

    return Style.parse(style).update_link(url or None).render(text)
