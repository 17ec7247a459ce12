"""The Markdown of WeCom and DingTalk. Neither documents an escape, so markup in text becomes look-alikes."""

import re

from bot.channels.push.sender import spans
from bot.messages.message import Line, Span
from bot.messages.rendering import JOINER

_LOOK_ALIKES = str.maketrans("[]<>*`\\", "［］＜＞＊｀＼")
_EMPHASIS = re.compile(r"(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w+;)")
_STARTS_A_BLOCK = re.compile(r"^(?=[-+#=|]|\d+[.)] )")


def inline(line: Line) -> str:
    return _STARTS_A_BLOCK.sub(JOINER, "".join(map(_span, spans(line))).strip())


def is_note(line: Line) -> bool:
    """Such as the outlets under a headline, which are drawn in grey."""
    return bool(line) and line[0].style == "italic" and not any(span.url for span in line)


def _span(span: Span) -> str:
    text = span.text.replace(f"<{JOINER}", "<").translate(_LOOK_ALIKES)
    text = _EMPHASIS.sub(lambda found: chr(ord(found[0]) + 0xFEE0), text)  # Its full-width form.
    # Before a link, an exclamation mark would make it an image.
    return f"[{text}]({span.url})" if span.url else re.sub("!$", f"!{JOINER}", text)
