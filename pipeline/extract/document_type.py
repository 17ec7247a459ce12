"""Tells a feed or a list of feeds from a web page."""

import re

# A comment or a Markdown fence may stand before it.
JSON_FEED = re.compile(r"(?:(?://|```)[^\n]*+\s*+)*+\{")
COMMENT = r"<!--(?:[^-]++|-(?!->))*+(?:-->)?"
_ROOT = re.compile(
    rf"{COMMENT}|<(?P<feed>(?:\w++:)?(?:rss|feed|rdf))[\s>]|<(?P<list>opml)\b"
    r"|<(?P<page>html|head|body|script)\b",
    re.I,
)


def find_root(document: str) -> re.Match[str] | None:
    """The first tag that tells what a document is. Its group is `feed`, `list` or `page`."""
    return next((found for found in _ROOT.finditer(document) if found.lastgroup), None)


def is_feed_or_list(document: str) -> bool:
    if JSON_FEED.match(document.lstrip()):
        return "jsonfeed.org" in document
    return (root := find_root(document)) is not None and not root["page"]
