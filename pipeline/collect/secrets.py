"""Finds the secrets that private feeds keep in their URLs. When in doubt, a value is one."""

import re
from urllib.parse import unquote, urlsplit, urlunsplit

MASK = "***"
_SHORTEST_TOKEN = 7

_SECRET_NAME = re.compile(
    r"token|key(?!word)|secret|pass|pwd|auth(?!or$)|sig|code|session|cred|^(?:k|pw|sid)$"
)
_PASSWORD = re.compile(r"[^=]*(?:token|key|secret|pass|pw|auth)", re.IGNORECASE)
_PUBLIC_NAME = re.compile(
    r"(?:channel|playlist)_id|feed|format|type|q|query|search(?:_query)?|keywords?|tags?|cat(?:egory)?"
)
_SECRET_FOLDER = re.compile(r"(?:token|key|secret|private|auth)s?", re.IGNORECASE)
_LONG_TOKEN = re.compile(r"[\da-f]{16}|[a-z\d]{32}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_SLUG_WORD = re.compile(r"[A-Z]?[a-z]*\d*|[A-Z]+")
# A password that mixes letters and digits, or another URL with a login or a query of its own.
_ODD_VALUE = re.compile(r"^(?!rss|atom)(?=.*\d)(?=.*[a-z])[a-z\d!@$*]{7,}$|^https?://.*[@=]", re.IGNORECASE)


def shown_url(url: str) -> str:
    """The URL with its secrets masked, fit for a log or a group."""
    parts = urlsplit(url)
    _, at, place = parts.netloc.rpartition("@")
    folders = parts.path.split("/")
    path = "/".join(
        MASK if folder and (_SECRET_FOLDER.fullmatch(before) or _looks_random(folder)) else folder
        for before, folder in zip(["", *folders], folders, strict=False)
    )
    query = "&".join(_masked(pair) for pair in parts.query.split("&"))
    shown = (parts.scheme, f"{MASK}@{place}" if at else place, path, query, _masked(parts.fragment))
    return url if shown == tuple(parts) else urlunsplit(shown)


def has_secret(url: str) -> bool:
    return shown_url(url) != url


def secret_values(url: str) -> set[str]:
    """A short value, as in `sid=3`, may well be an article's number. It counts only with its name."""
    parts = urlsplit(url)
    pairs = {pair: pair.split("=", 1)[-1] for pair in parts.query.split("&") if _masked(pair) != pair}
    values = {value for value in pairs.values() if len(value) >= _SHORTEST_TOKEN}
    values |= {pair for pair in pairs if _PASSWORD.match(pair)}
    return values | {folder.partition(".")[0] for folder in parts.path.split("/") if _looks_random(folder)}


def without_secrets(link: str, secrets: set[str]) -> str:
    """An item's link, less any login or token that its feed has copied into it."""
    if not secrets and "@" not in link:
        return link
    parts = urlsplit(link)
    query = "&".join(
        pair for pair in parts.query.split("&") if secrets.isdisjoint((pair, pair.split("=", 1)[-1]))
    )
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query))


def _masked(pair: str) -> str:
    name, equals, value = pair.partition("=")
    if not equals:
        return MASK if _looks_random(pair) else pair
    if not value or _PUBLIC_NAME.fullmatch(name.lower()):
        return pair
    is_secret = _SECRET_NAME.search(name.lower()) or _looks_random(value) or _ODD_VALUE.search(unquote(value))
    return f"{name}={MASK}" if is_secret else pair


def _looks_random(part: str) -> bool:
    """Tokens are long runs that keep switching between digits and cases, which words and slugs do not."""
    for run in re.findall(r"[A-Za-z0-9_-]{10,}", unquote(part)):
        pieces = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", run)
        word_length = 3 if run.isalpha() else 4.5
        is_slug = all(map(_SLUG_WORD.fullmatch, re.split(r"[_-]+", run)))
        if _LONG_TOKEN.search(run) or (
            not is_slug and len(pieces) >= 4 and len(run) < word_length * len(pieces)
        ):
            return True
    return False
