"""What someone asks to follow: a URL, and whatever is needed to read it."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from pipeline.http.privacy.private_urls import has_secret
from pipeline.http.urls import MAILTO, host_of, same_host, sender_of, typed_url
from pipeline.text.hashing import digest
from storage.tables.feeds import Feed, FeedKind


@dataclass(frozen=True)
class FeedAddress:
    url: str = field(repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # Names are in lower case.
    selector: str = ""
    choices: dict[str, Any] = field(default_factory=dict)  # Fields of the subscription.

    @classmethod
    def typed(
        cls, text: str, headers: dict[str, str] | None = None, selector: str = "", **choices: Any
    ) -> "FeedAddress":
        """A login in the URL becomes a header, so that the stored URL does not hold it."""
        parts = urlsplit(typed_url(text))
        login, _, place = parts.netloc.rpartition("@")
        headers = (basic_auth(unquote(login)) if login else {}) | (headers or {})
        return cls(urlunsplit(parts._replace(netloc=place, fragment="")), headers, selector, choices)

    @classmethod
    def of(cls, feed: Feed, **choices: Any) -> "FeedAddress":
        return cls(feed.url, feed.headers, feed.selector, choices)

    @classmethod
    def of_sender(cls, address: str) -> "FeedAddress":
        """No typed URL gives this, so only an owner's command can follow mail."""
        return cls(MAILTO + address)

    @property
    def sender(self) -> str:
        """Empty unless it is a newsletter."""
        return sender_of(self.url)

    @property
    def key(self) -> str:
        return digest(self.url, sorted(self.headers.items()), self.selector)

    @property
    def host(self) -> str:
        return self.sender.rpartition("@")[2] or host_of(self.url)

    @property
    def is_private(self) -> bool:
        return bool(self.headers) or has_secret(self.url)

    def at(self, url: str) -> "FeedAddress":
        """The same wish at another URL. The credentials stay behind if it is on another host."""
        moved = FeedAddress.typed(url, self.headers if same_host(self.url, url) else {}, self.selector)
        return replace(moved, choices=self.choices)

    def moved_to(self, url: str) -> "FeedAddress":
        """After a permanent redirect. A move that would lose the credentials is not taken up."""
        moved = self if url == self.url else self.at(url)
        return moved if moved.headers == self.headers else self

    def new_feed(self) -> Feed:
        kind = FeedKind.MAIL if self.sender else FeedKind.LISTING if self.selector else FeedKind.FEED
        fields: dict[str, Any] = {"url": self.url, "headers": self.headers, "selector": self.selector}
        return Feed(key=self.key, kind=kind, title=self.host, **fields)

    def url_with_login(self) -> str:
        scheme, _, encoded = self.headers.get("authorization", "").partition(" ")
        try:
            login = quote(b64decode(encoded), safe=":") if scheme == "Basic" else ""
        except ValueError:
            return self.url
        return self.url.replace("://", f"://{login}@", 1) if login else self.url


def basic_auth(login: str) -> dict[str, str]:
    pair = login if ":" in login else f"{login}:"
    return {"authorization": f"Basic {b64encode(pair.encode()).decode()}"}
