"""Draws blocks as Discord's markdown, with all of their text kept as text."""

import re

from bot.messages.message import Block, Line, Span
from bot.messages.rendering import JOINER, drawable

_MARKS = {"bold": "**", "italic": "*"}
# Marks, emoji codes, schemes, and a bracket that could end an earlier link with another address.
_SPECIAL = re.compile(r"[\\*_~|`\[\]<>]|:(?=[\w+-]{1,40}:|//)|(?:\A|(?<=\]))\(")
# Matches up to the sign that would open a heading or a list.
_LINE_OPENER = re.compile(r"^( *(?:\d{1,9}(?=\.(?: |$))|(?=[#+-])))", re.MULTILINE)
_EVERYONE = re.compile(r"@(?=everyone|here|\Z)")
# Inside a link's text Discord shows backslashes and obeys marks, and it refuses text that looks like a URL.
_UNSAFE_LABEL = re.compile(r"[\\*_~|`<>@\n]|:[\w+-]{1,40}:|://|\]\(")
_PAIRED_BRACKETS = re.compile(r"[^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)*")


def draw_block(block: Block) -> str:
    lines = [_line(block.title, bold=True)] if block.title else []
    lines += map(_line, block.lines)
    lines += [] if folds_behind_button(block) else map(_line, block.folded)
    return "\n".join(lines).strip("\n")


def folds_behind_button(block: Block) -> bool:
    """Discord cannot fold text: a spoiler takes as much room. A story's button brings the rest instead."""
    return bool(block.folded and block.subject and block.buttons)


def escape(text: str) -> str:
    text = _LINE_OPENER.sub(r"\1\\", _SPECIAL.sub(r"\\\g<0>", text))
    return _EVERYONE.sub(f"@{JOINER}", text)


def _line(line: Line, bold: bool = False) -> str:
    return _joined([_span(span, bold) for span in drawable(line)])


def _joined(pieces: list[str]) -> str:
    """Keeps the mark that ends one piece from running into the next."""
    text = ""
    for piece in filter(None, pieces):
        runs_on = text[-1:] == piece[0] and piece[0] in "*|`"
        text += JOINER * runs_on + piece
    return text


def _span(span: Span, bold: bool) -> str:
    mark = _MARKS.get(span.style or ("bold" if bold else ""), "")
    core = span.text.strip()
    before = span.text[: len(span.text) - len(span.text.lstrip())]
    after = span.text[len(before) + len(core) :]
    if span.url:
        drawn = _link(core, span.url, mark)
    elif span.style == "code" and core and not re.search(r"[`|\\\n]|\]\(", core):
        drawn = f"`{core}`"
    else:
        drawn = _joined([mark, escape(core), mark]) if core else ""
    return before + drawn + after


def _link(text: str, url: str, mark: str) -> str:
    if text == url:
        return f"<{url}>"  # The brackets stop a preview.
    if text and not _UNSAFE_LABEL.search(text) and _PAIRED_BRACKETS.fullmatch(text):
        return f"{mark}[{text}]({url}){mark}"
    return (f"{_joined([mark, escape(text), mark])} " if text else "") + f"[↗]({url})"
