"""The demo's small web: five invented outlets, in English and Chinese. Nothing in them really happened."""

import tomllib
from datetime import datetime, timedelta
from email.utils import format_datetime
from html import escape
from importlib.resources import files
from typing import Any

FEED_PATHS = [f"/{name}/feed.xml" for name in ("courier", "ledger", "circuit", "qinglan", "yunting")]
QUESTIONS = {"en": "How much did the Skerrow Sound bridge cost?", "zh": "青岚地铁四号线全长多少公里？"}

_HTML = "text/html; charset=utf-8"
_PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg"><circle cx="60" cy="60" r="50" fill="orange"/></svg>'


def sample_site(base_url: str, now: datetime) -> dict[str, tuple[str, bytes]]:
    """The content type and body at each path. Only links that must be followed lead to `base_url`."""
    outlets: dict[str, Any] = {}
    for language in QUESTIONS:
        outlets |= tomllib.loads((files(__name__) / f"{language}.toml").read_text(encoding="utf-8"))
    site = {}
    for name, outlet in outlets.items():
        items = []
        for slug, article in outlet["articles"].items():
            paragraphs = [
                " ".join(part.split("\n")) for part in article["text"].strip().split("\n\n") if part
            ]
            body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
            link = f"https://{name}.example/{slug}"
            if outlet.get("teasers"):
                link = f"{base_url.rstrip('/')}/{name}/{slug}"
                page = (
                    (_HTML, _page(outlet["title"], article["title"], body))
                    if body
                    else ("image/svg+xml", _PICTURE)
                )
                site[f"/{name}/{slug}"] = page
                body = escape(f"{paragraphs[0][:90]}…") if body else ""
            items.append(_item(article["title"], link, body, now - timedelta(hours=article["hours_ago"])))
        feed = (
            f'<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel><title>'
            f"{escape(outlet['title'])}</title><link>https://{name}.example/</link>"
            f"{''.join(items)}</channel></rss>"
        )
        site[f"/{name}/feed.xml"] = ("application/rss+xml", feed.encode())
    return site


def _item(title: str, link: str, body: str, published: datetime) -> str:
    return (
        f"<item><title>{escape(title)}</title><link>{escape(link)}</link>"
        f"<pubDate>{format_datetime(published)}</pubDate><description>{escape(body)}</description></item>"
    )


def _page(outlet: str, title: str, body: str) -> bytes:
    return (
        f"<!doctype html><title>{escape(title)}</title><nav><a href='/'>{escape(outlet)}</a></nav>"
        f"<article><h1>{escape(title)}</h1>{body}</article><footer>An invented outlet.</footer>"
    ).encode()
