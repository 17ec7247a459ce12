"""Why a document could not be read, and the limits that the readers keep."""

import re

from config.errors import DaybriefError

MAX_ITEMS = 10_000
MAX_LISTED_FEEDS = 20_000
MAX_DEPTH = 500
MAX_ENTITY_CHARACTERS = 1_000_000

# With fewer tags, even the deepest nesting parses in under a second.
_TAGS_WORTH_CHECKING = 10_000
_MOST_REOPENED = 1_000_000

_NOT_MARKUP = re.compile(r"<(script|style)\b(?:[^<]++|<(?!/\1))*+|<!--(?:[^-]++|-(?!->))*+", re.I)
_FORMATTING = re.compile(r"</?(?:font|b|i|u|s|em|strong|big|small|code|tt|strike)(?:\s[^<>]*+)?>", re.I)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*+)[^<>]*+>")
# HTML lets these go unclosed, so they say nothing of depth.
_UNCLOSED = re.compile(
    r"area|base|br|col|d[dt]|embed|hr|img|input|li|link|meta|option|p|param|source|t[dhr]|track|wbr"
)


class Unreadable(DaybriefError):
    """A feed, list or page that is damaged or past a limit."""


class NotAFeed(Unreadable):
    """The document is something else, such as a web page or a list of feeds."""


class NotAList(Unreadable):
    """The document is neither OPML nor a list of addresses."""


def check_html(markup: str) -> None:
    """Refuse a page whose tree would be far larger or deeper than its size suggests."""
    if markup.count("<") > _TAGS_WORTH_CHECKING or _reopened(markup) > _MOST_REOPENED:
        # Scripts carry markup whose closing tags are escaped.
        markup = _NOT_MARKUP.sub("", markup)
        if _reopened(markup) > _MOST_REOPENED:
            raise Unreadable("readers.unclosed")
        check_depth(markup)


def _reopened(markup: str) -> int:
    """At most how many elements a parser adds: in each block, it opens unclosed formatting again."""
    blocks = markup.count("<")
    if blocks**2 < 4 * _MOST_REOPENED:
        return 0
    tags = _FORMATTING.findall(markup)
    opening = [tag for tag in tags if tag[1] != "/"]
    # Of tags that are alike, it keeps three.
    return blocks * min(2 * len(opening) - len(tags), 3 * len(set(opening)))


def check_depth(markup: str) -> None:
    """Refuse deep nesting before a parser meets it: their time grows with its square."""
    open_tags: list[str] = []
    for tag in _TAG.finditer(markup):
        name = tag[2].lower()
        if tag[1]:
            if name in open_tags:
                while open_tags.pop() != name:
                    pass
        elif not tag[0].endswith("/>") and not _UNCLOSED.fullmatch(name):
            open_tags.append(name)
            if len(open_tags) > MAX_DEPTH:
                raise Unreadable("readers.too_deep", limit=MAX_DEPTH)
