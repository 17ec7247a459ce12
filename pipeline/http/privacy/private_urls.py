"""Tells public feed URLs from private ones. A token can look like anything, so only words count as public."""

import re
from collections.abc import Iterator
from math import log2
from typing import NamedTuple
from urllib.parse import unquote, urlsplit, urlunsplit

from pipeline.http.privacy.word_shapes import is_spelt, word_odds
from pipeline.http.urls import sender_of

MASK = "***"
_TOO_FEW_BITS = 22  # Four letters, or a letter and five digits, hide nothing, whatever they spell.
_MOST_DIGITS = 5  # A year, or the number of a section.
_INITIALS = 5

# What follows one of these is a secret even if it is a word.
PASSWORD_NAME = re.compile(r"token|key(?!word)|secret|pass|pw|auth(?!or)", re.IGNORECASE)
_SECRET_NAME = re.compile(rf"{PASSWORD_NAME.pattern}|sig|code|hash|session|cred|^(?:k|sid)$", re.IGNORECASE)
_SECRET_FOLDER = re.compile(r"(?:token|key|secret|private|auth)s?", re.IGNORECASE)
_FORMAT = re.compile(r"(?:rss|atom|xml|rdf|json|php|aspx?|s?html?|utf|v)\d{0,2}", re.IGNORECASE)
_DATE = re.compile(r"\b(?:19|20)\d\d-[01]\d(?:-[0-3]\d)?\b")
# Addresses whose ids are on their sites' public pages. Whatever follows the match must still be words.
_PUBLIC = re.compile(
    r"""
    [^/]+/feeds/videos\.xml\?channel_id=UC[\w-]{22}
    | (?:www\.)?(?:
        github\.com/[\w.-]+/[\w.-]+/(?:releases|tags|commits) | (?:old\.)?reddit\.com/(?:r|u|user)/[\w+-]+
      | medium\.com/feed/@?[\w.-]+ | blog\.csdn\.net/\w+ | cnblogs\.com/[\w-]+ | blogger\.com/feeds/\d+
      | feed\.cnblogs\.com/blog/u/[\w-]+ | ximalaya\.com/album/\d+ | anchor\.fm/s/[\da-f]+
      | feeds2?\.feedburner\.com/[\w/-]+ | feeds\.npr\.org/\d+ | cnbc\.com/id/\d+ | bsky\.app/profile/[\w.:-]+
    )
    # RSSHub's routes, on anyone's server.
    | [^/]+/(?:
        xiaoyuzhou/podcast/[\da-f]{24} | (?:bilibili/user/[a-z]+|weibo/user|ximalaya/album)/\d+
      | (?:telegram/channel|twitter/user|youtube/channel|zhihu/zhuanlan)/[\w-]+
    )
    """,
    re.VERBOSE,
)


class Opaque(NamedTuple):
    """A part of a URL that may be a secret, as it is written there."""

    value: str
    name: str = ""  # Of its parameter, or of a folder such as /token/ before it.


def has_secret(url: str) -> bool:
    """Or is a newsletter's, which is as private as the mailbox."""
    return bool(sender_of(url)) or "@" in urlsplit(url).netloc or any(opaque_parts(url))


def shown_url(url: str, *, in_private: bool) -> str:
    """The host alone where others can read, since even words can be a password."""
    if sender := sender_of(url):
        return url if in_private else sender.rpartition("@")[2]
    parts = urlsplit(url)
    if not in_private:
        return parts.hostname or ""
    rest = urlunsplit(("", "", *parts[2:]))
    for value in sorted({part.value for part in opaque_parts(url)}, key=len, reverse=True):
        rest = re.sub(rf"(?<![^/?&=#]){re.escape(value)}(?![^/?&#])", MASK, rest)
    _, at, place = parts.netloc.rpartition("@")
    return f"{parts.scheme}://{MASK + at if at else ''}{place}{rest}"


def opaque_parts(url: str) -> Iterator[Opaque]:
    if sender_of(url):
        return
    parts = urlsplit(url)
    place = parts.netloc.rpartition("@")[2]
    address = place + urlunsplit(("", "", parts.path, parts.query, ""))
    known = _PUBLIC.match(address)
    if known and address[known.end() :][:1] in "/.?&":
        path, _, query = address[known.end() :].partition("&" if "?" in known[0] else "?")
    else:
        path, query = parts.path, parts.query
    folders = path.split("/")
    for before, folder in zip(["", *folders], folders, strict=False):
        if folder and _SECRET_FOLDER.fullmatch(before):
            yield Opaque(folder, before)
        elif not _is_words(folder):
            yield Opaque(folder)
    for pair in [*query.split("&"), parts.fragment]:
        name, equals, value = pair.partition("=")
        if not _is_words(name):
            yield Opaque(name)
        if equals and value and (_SECRET_NAME.search(name) or not _is_plain_value(value)):
            yield Opaque(value, name)


def _is_plain_value(value: str) -> bool:
    """A word with a number on it names a user in a path, and is a password in a query."""
    text = unquote(value)
    if re.match(r"https?://[^\[\]]+$", text):
        return not has_secret(text)
    runs = (run for run in re.findall(r"[A-Za-z\d]{5,}", text) if not _FORMAT.fullmatch(run))
    return _is_words(value) and all(run.isalpha() for run in runs)


def _is_words(part: str) -> bool:
    """Letters of other scripts count as words: tokens are written in ASCII."""
    runs = re.findall(r"[A-Za-z0-9]+", _DATE.sub("", unquote(part)))
    text = " ".join(run for run in runs if not _FORMAT.fullmatch(run))
    numbers = re.findall(r"\d+", text)
    if len(numbers) > 1 or any(len(number) > _MOST_DIGITS for number in numbers):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)
    words = [piece.lower() for piece in pieces if not _FORMAT.fullmatch(piece)]
    if len("".join(words)) * log2(26) + len("".join(numbers)) * log2(10) <= _TOO_FEW_BITS:
        return True
    # Each change of case or kind is a choice that a token makes freely, and words seldom do.
    breaks = len(pieces) + len(numbers) - len(text.split())
    has_token = any(len(word) > _INITIALS and not is_spelt(word) for word in words)
    return not has_token and sum(map(word_odds, words)) > breaks
