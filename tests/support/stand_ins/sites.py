"""News sites on loopback, served from memory."""

import threading
import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from config.samples import FEED_PATHS, sample_site


@dataclass
class Post:
    title: str
    text: str = ""  # Paragraphs are parted by a blank line.
    hours_ago: float = 1
    slug: str = ""
    teaser: bool = False  # The feed carries only the opening, so the page must be read.
    url: str = ""  # Set when it is first published, as is the date.
    date: datetime | None = None


class Sites:
    def __init__(self):
        self.served = {}  # Path: (status, content type, body).
        self.hits = Counter()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.base = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def put(self, path, body, content_type="text/html; charset=utf-8", status=200):
        self.served[path] = (status, content_type, body.encode() if isinstance(body, str) else body)
        return self.base + path

    def feed(self, outlet, posts):
        """Publishes or replaces an outlet's feed, with a page for each post, and returns its URL."""
        folder = f"/o{zlib.crc32(outlet.encode()) % 100_000}"
        items = []
        for post in posts:
            body = "".join(f"<p>{escape(part)}</p>" for part in post.text.split("\n\n") if part)
            page = f"<html><body><article><h1>{escape(post.title)}</h1>{body}</article></body></html>"
            post.url = self.put(f"{folder}/{post.slug or zlib.crc32(post.title.encode())}", page)
            post.date = post.date or datetime.now(UTC) - timedelta(hours=post.hours_ago)
            shown = escape(post.text[:60]) + "…" if post.teaser else body
            items.append(
                f"<item><title>{escape(post.title)}</title><link>{post.url}</link>"
                f"<pubDate>{format_datetime(post.date)}</pubDate><description>{escape(shown)}</description></item>"
            )
        channel = f"<title>{escape(outlet)}</title><link>{self.base}{folder}/</link>{''.join(items)}"
        return self.put(
            f"{folder}/feed.xml", f'<rss version="2.0"><channel>{channel}</channel></rss>', "text/xml"
        )

    def samples(self):
        """Publishes the demo's feeds, and returns their URLs."""
        for path, (content_type, body) in sample_site(self.base, datetime.now(UTC)).items():
            self.put(path, body, content_type)
        return [self.base + path for path in FEED_PATHS]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _handler(self):
        sites = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                path = self.path.partition("?")[0]
                sites.hits[path] += 1
                status, content_type, body = sites.served.get(path, (404, "text/plain", b"Not found"))
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler
