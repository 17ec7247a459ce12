"""Finds the secrets that private feeds keep in their URLs. When in doubt, a value is one."""

import re
from urllib.parse import unquote, urlsplit, urlunsplit

MASK = "***"

_SECRET_NAME = re.compile(
    r"token|key(?!word)|secret|pass|pwd|auth(?!or$)|sig|code|session|cred|^(?:k|pw|sid)$"
)
_PUBLIC_NAME = re.compile(r"(?:channel|playlist)_id|q|query|search(?:_query)?|keywords?|tags?|cat(?:egory)?")
_SECRET_FOLDER = re.compile(r"(?:token|key|secret|private|auth)s?", re.IGNORECASE)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)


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
    parts = urlsplit(url)
    values = {pair.split("=", 1)[-1] for pair in parts.query.split("&") if _masked(pair) != pair}
    return values | {folder.partition(".")[0] for folder in parts.path.split("/") if _looks_random(folder)}


def without_secrets(link: str, secrets: set[str]) -> str:
    """An item's link, less any login or token that its feed has copied into it."""
    if not secrets and "@" not in link:
        return link
    parts = urlsplit(link)
    query = "&".join(pair for pair in parts.query.split("&") if pair.split("=", 1)[-1] not in secrets)
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query))


def _masked(pair: str) -> str:
    name, equals, value = pair.partition("=")
    if not equals:
        return MASK if _looks_random(pair) else pair
    if not value or _PUBLIC_NAME.fullmatch(name.lower()):
        return pair
    is_nested = "://" in unquote(value) and re.search(r"[@=]", unquote(value))
    return (
        f"{name}={MASK}" if _SECRET_NAME.search(name.lower()) or _looks_random(value) or is_nested else pair
    )


def _looks_random(part: str) -> bool:
    """Tokens are long runs that keep switching between digits and cases, which words and slugs do not."""
    for run in re.findall(r"[A-Za-z0-9_-]{12,}", unquote(part)):
        pieces = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", run)
        is_slug = re.fullmatch(
            r"(?:[A-Z]?[a-z]+\d{0,4}|[A-Z]+|\d+)(?:[_-](?:[A-Z]?[a-z]+\d{0,4}|[A-Z]+|\d+))*", run
        )
        is_choppy = len(pieces) >= 4 and len(run) / len(pieces) < 4.5 and not is_slug
        if is_choppy or _UUID.search(run) or re.search(r"[\da-fA-F]{16}|[A-Za-z0-9]{32}", run):
            return True
    return False
