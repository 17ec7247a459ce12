"""Takes a feed's own URL, and the secrets in it, out of what the feed says."""

import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from pipeline.http.privacy.private_urls import MASK, PASSWORD_NAME, Opaque, has_secret, opaque_parts
from pipeline.http.privacy.word_shapes import is_spelt, word_odds
from pipeline.http.urls import host_of

_SHORTEST_TOKEN = 6
_LONG_TOKEN = 16
_LONGEST_ID = 8  # A number this short is counted out, not drawn, and is often an article's too.
_LONGEST_HANDLE = 9
_CREDENTIAL_HEADER = re.compile(rf"authorization|cookie|{PASSWORD_NAME.pattern}")


class Scrubber:
    """Of one feed."""

    def __init__(self, url: str, headers: Mapping[str, str] = {}) -> None:
        parts, opaque = urlsplit(url), list(opaque_parts(url))
        self._url, self.is_private = url, has_secret(url)
        # A short value, as in `pw=abc`, counts only with its name.
        self._pairs = {f"{part.name}={part.value}" for part in opaque if PASSWORD_NAME.search(part.name)}
        found = {token for part in opaque for token in _tokens(part)} | set(_credentials(headers))
        tokens = {form for token in found for form in (token, unquote(token), quote(unquote(token), safe=""))}
        # A site's front page is no secret.
        rest = urlunsplit(("", "", parts.path, parts.query, "")).rstrip("/")
        own = {parts.netloc.removeprefix("www.") + form for form in (rest, unquote(rest)) if rest}
        self.needles = tokens | own  # Nothing that lacks all of these is changed, but for a link's query.
        self._own = re.compile(
            rf"(?:(?:https?|feed)://|(?<![\w.-]))(?:www\.)?(?:{_any_of(own)})/?(?![a-z\d/%=_-]|[.?&][a-z\d])",
            re.IGNORECASE | re.ASCII,
        )
        self._token = re.compile(_any_of(tokens), re.IGNORECASE)

    def text(self, text: str) -> str:
        lower = text.lower()
        if not any(needle.lower() in lower for needle in self.needles):
            return text
        return self._token.sub(MASK, self._own.sub(host_of(self._url), text))

    def link(self, link: str) -> str:
        """Empty if it cannot be given without a secret."""
        link = self.without_parameters(link)
        if self.is_private:
            is_own = link.partition("#")[0] == self.without_parameters(self._url)
            return "" if is_own or self._gives_away(link) else link
        # A public page's items may be places on that page.
        return "" if "#" not in link and self._gives_away(link) else link

    def without_parameters(self, link: str) -> str:
        """Less any login or parameter that the feed has copied into it."""
        if "?" not in link and "@" not in link:
            return link
        parts = urlsplit(link)
        pairs = parts.query.split("&")
        kept = [pair for pair in pairs if pair not in self._pairs and not self._gives_away(pair)]
        if kept == pairs and "@" not in parts.netloc:
            return link
        return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2], query="&".join(kept)))

    def _gives_away(self, written: str) -> bool:
        return any(self.text(form) != form for form in {written, unquote(written), unquote(unquote(written))})


def without_passwords(link: str) -> str:
    """A link that someone sent, less the parameters that let them in. Ids that name the page stay."""
    secret = {
        f"{part.name}={part.value}"
        for part in opaque_parts(link)
        if PASSWORD_NAME.search(part.name) or (len(part.value) >= _LONG_TOKEN and not part.value.isdigit())
    }
    parts = urlsplit(link)
    return urlunsplit(parts._replace(query="&".join(p for p in parts.query.split("&") if p not in secret)))


def _tokens(part: Opaque) -> Iterator[str]:
    """What in it is long and odd enough to mean nothing else in an article."""
    value = part.value if part.name else re.sub(r"\.[a-z]{3,4}$", "", part.value)
    if PASSWORD_NAME.search(part.name) and len(value) >= _SHORTEST_TOKEN:
        yield value
    runs = [run for run in re.findall(r"[A-Za-z0-9]+", unquote(value)) if _is_token(run, bool(part.name))]
    # A token may be cut into short groups, as a UUID is.
    joined = re.sub(r"[_-]", "", value)
    if runs or (len(value) >= _LONG_TOKEN and joined.isalnum() and _is_token(joined, bool(part.name))):
        yield value
    yield from (run for run in runs if len(run) > _LONGEST_HANDLE or "://" in unquote(value))


def _is_token(run: str, is_parameter: bool) -> bool:
    """A blog's path has its author's handle, which its articles' links need."""
    if run.isdigit():
        return len(run) > _LONGEST_ID
    if len(run) < _SHORTEST_TOKEN or not run.isascii() or (run.isalpha() and is_spelt(run.lower())):
        return False
    if run.isalpha() and len(run) < _LONG_TOKEN and word_odds(run.lower()) > -len(run) / 2:
        return False  # An odd name.
    handle = rf"[A-Z]?[a-z]{{1,{_LONGEST_HANDLE}}}\d{{0,{_LONGEST_ID}}}"
    return is_parameter or not re.fullmatch(handle, run)


def _credentials(headers: Mapping[str, str]) -> Iterator[str]:
    for name, value in headers.items():
        if _CREDENTIAL_HEADER.search(name):
            if value.startswith("Basic "):
                with suppress(ValueError):
                    value += " " + b64decode(value[6:]).decode().partition(":")[2]
            yield from (word for word in re.split(r"[\s;=]+", value) if _is_token(word, is_parameter=False))


def _any_of(texts: set[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
