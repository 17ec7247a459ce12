"""Draws a neutral message as terminal text."""

import json
import re
from urllib.parse import quote

from bot.message import Block, Line, Message, Span

# Escape sequences in feed text could rewrite the screen, and direction marks could disguise a link.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _CONTROLS.sub("", text)


def as_json(message: Message) -> str:
    data = {"text": message.text()} if message.data is None else message.data
    # Escaped, because these would break a reader that splits on every kind of line end.
    text = json.dumps(data, ensure_ascii=False, default=str)
    return re.sub(r"[\x7f-\x9f\u2028\u2029]", lambda found: json.dumps(found[0])[1:-1], text)


def draw(message: Message, *, styled: bool, command_prefix: str) -> str:
    parts = [_block(block, styled) for block in message.blocks]
    if buttons := [button for row in message.buttons for button in row]:
        hints = ([Span(f"{b.label}: "), Span(command_prefix + b.command, style="code")] for b in buttons)
        parts.append("\n".join("  " + _line(hint, styled) for hint in hints))
    return "\n\n".join(part for part in parts if part)


def _block(block: Block, styled: bool) -> str:
    indent = "   " if block.title else ""
    title = [_line(block.title, styled, "bold")] if block.title else []
    return "\n".join(title + [indent + _line(line, styled) for line in block.lines + block.folded])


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
