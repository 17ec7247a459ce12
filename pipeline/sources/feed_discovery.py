"""Finds the feeds that a web page points to."""

import re
from urllib.parse import urljoin, urlsplit

from pipeline.extract.plain_text import base_url, decode, parse_html, web_url

MAX_CANDIDATES = 10

_FEED_TYPE = re.compile(r"(?:application|text)/(?:(?:rss|atom|rdf)\+xml|feed\+json|xml|json)\b", re.I)
_FEED_PATH = re.compile(r"(?:/(?:feeds?|rss2?|atom)(?:\.\w{3,4})?/?|\.(?:rss|atom|rdf)|/index\.xml)$", re.I)
_FEED_LABEL = re.compile(r"\W*+(?:rss|atom|json feed|feed)(?: ?(?:feed|2\.0|订阅|訂閱))?\W*+", re.I)
_NOT_A_FEED = re.compile(r"/wp-json/|oembed|sitemap", re.I)
_COMMENTS = re.compile(r"comments?\b|评论|評論", re.I)
_USUAL_PATHS = ("feed", "rss.xml", "atom.xml", "feed.xml", "index.xml", "rss", "feed.json")


def find_feeds(body: bytes, url: str, content_type: str = "") -> list[str]:
    """Likely feeds, best first: declared ones, then links that look like one, then comment feeds."""
    page = parse_html(decode(body, content_type))
    base = base_url(page, url)
    found: dict[str, bool] = {}
    for link in page.css("link[rel~='alternate' i][href], link[rel~='feed' i][href]"):
        feed = web_url(link.attrs.sget("href"), base)
        if feed and _FEED_TYPE.match(link.attrs.sget("type").strip()) and not _NOT_A_FEED.search(feed):
            found.setdefault(
                feed, bool(_COMMENTS.search(f"{urlsplit(feed).path} {link.attrs.sget('title')}"))
            )
    for link in page.css("a[href]"):
        if feed := web_url(link.attrs.sget("href"), base):
            # A blogroll links other sites' feeds, so those count only under a label such as "RSS".
            is_own = same_site(feed, url) and _FEED_PATH.search(urlsplit(feed).path)
            if is_own or _FEED_LABEL.fullmatch(link.text()[:100].strip() or link.attrs.sget("title")):
                found.setdefault(feed, bool(_COMMENTS.search(urlsplit(feed).path)))
    return sorted(found, key=found.__getitem__)[:MAX_CANDIDATES]


def usual_feed_urls(url: str) -> list[str]:
    """Where site generators put a feed that the page does not mention, beneath the page itself.

    The site's root is not tried for a section's page: its feed would bring every other section too.
    """
    parts = urlsplit(url)
    is_file = "." in parts.path.rpartition("/")[2]
    folder = parts._replace(path=parts.path if is_file else parts.path.rstrip("/") + "/").geturl()
    return [urljoin(folder, path) for path in _USUAL_PATHS]


def same_site(one: str, other: str) -> bool:
    """Whether the hosts are the same but for `www.`, or one lies beneath the other."""
    first, second = ("." + (urlsplit(url).hostname or "").removeprefix("www.") for url in (one, other))
    return first.endswith(second) or second.endswith(first)
