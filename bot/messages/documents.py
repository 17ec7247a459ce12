"""Draws a message's blocks as Markdown or as a web page. The first block holds the title."""

import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from bot.messages.message import Block, Line, Span
from bot.messages.rendering import drawable
from config.strings import say

if TYPE_CHECKING:
    from jinja2 import Environment

# Braces too, since blog engines run Markdown through their templates first.
_AS_ENTITY = re.compile(r"[&<>{}~$|]")
_MARKUP = re.compile(r"[\\`*_\[\]#]")
_STARTS_A_BLOCK = re.compile(r"^(\d{1,9}(?=[.)])|(?=[-+=]))")
_EMPHASIS = {"bold": "**", "italic": "*"}


def as_html(blocks: Sequence[Block], language: str, **published: object) -> str:
    return render("briefing.html", language, blocks=blocks, title=text_of(blocks[0].title), **published)


def render(template: str, language: str, **values: object) -> str:
    page = _templates().get_template(template).render(language=language, say=partial(say, language), **values)
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", page)  # XML has no way to write these.


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader

    folder = FileSystemLoader(Path(__file__).parent / "templates")
    templates = Environment(loader=folder, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters["drawable"] = drawable
    return templates


def text_of(line: Line) -> str:
    return "".join(span.text for span in line)


def as_markdown(blocks: Sequence[Block]) -> str:
    has_headings = any(block.title and not block.subject for block in blocks[1:])
    paragraphs = []
    for place, block in enumerate(blocks):
        if block.title:
            level = 1 if not place else 3 if block.subject and has_headings else 2
            paragraphs.append(f"{'#' * level} {_line(block.title)}")
        paragraphs += (_STARTS_A_BLOCK.sub(r"\1\\", _line(line)) for line in block.lines)
        if block.folded:
            quoted = (_STARTS_A_BLOCK.sub(r"\1\\", _line(line)) for line in block.folded)
            paragraphs.append("> " + "\n>\n> ".join(quoted))
    return "\n\n".join(paragraphs) + "\n"


def _line(line: Line) -> str:
    return "".join(map(_span, drawable(line))).strip()


def _span(span: Span) -> str:
    text = _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", span.text))
    text = re.sub(r"!$", r"\\!", _AS_ENTITY.sub(lambda found: f"&#{ord(found[0])};", text))
    if (mark := _EMPHASIS.get(span.style)) and (words := text.strip()):
        text = text.replace(words, f"{mark}{words}{mark}")
    return f"[{text}]({span.url})" if span.url else text
