"""A web server on loopback that answers as it is told, misbehaviour included, and keeps what it was asked."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(to, status=302, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


def item(title, link="", text="", guid="", date=1):
    """`date` is hours ago, the text of a date, or None."""
    if isinstance(date, int | float):
        date = format_datetime(datetime.now(UTC).replace(second=0) - timedelta(hours=date))
    parts = {"title": title, "link": link, "guid": guid, "pubDate": date, "description": text}
    return (
        "<item>"
        + "".join(f"<{tag}>{escape(value)}</{tag}>" for tag, value in parts.items() if value)
        + "</item>"
    )


def rss(*items, title="Harbour Times", extra=""):
    return f'<rss version="2.0"><channel><title>{title}</title>{extra}{"".join(items)}</channel></rss>'


def prose(subject, paragraphs=4):
    return "".join(
        f"<p>The council's report on {subject} reached its part number {n} on Monday, and the clerk read it "
        f"aloud to the members, who asked that the cost of {subject} be set out again before they vote.</p>"
        for n in range(paragraphs)
    )


def page(body):
    return f"<html><head><title>A report</title></head><body><article>{body}</article></body></html>"


def trickle(handler):
    """A reply that never ends, though each byte comes in good time."""
    handler.send_response(200)
    handler.end_headers()
    while True:
        handler.wfile.write(b" ")
        time.sleep(0.1)


class DeadHost:
    """A port that accepts connections and never answers, or that refuses them."""

    def __init__(self, *, refuses=False):
        self._socket = socket.socket()
        self._socket.bind(("127.0.0.1", 0))
        if not refuses:
            self._socket.listen(64)
        self.base = f"http://127.0.0.1:{self._socket.getsockname()[1]}"

    def close(self):
        self._socket.close()


class Origin:
    def __init__(self, tls=None):
        self.replies = {}
        self.asked = []  # Each request's path and headers.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.port = self._server.server_port
        self.base = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, *replies):
        """Each is a body, a Reply, or a function of the handler. The last one repeats."""
        self.replies[path] = list(replies)
        return self.base + path

    def hits(self, path):
        return [headers for asked, headers in self.asked if asked.partition("?")[0] == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _handler(self):
        origin = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                origin.asked.append((self.path, self.headers))
                waiting = origin.replies.get(self.path.partition("?")[0], [Reply(status=404)])
                reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
                with suppress(ConnectionError):
                    if (reply := reply(self) if callable(reply) else reply) is not None:
                        self.answer(reply if isinstance(reply, Reply) else Reply(reply))

            def answer(self, reply):
                body = reply.body.encode() if isinstance(reply.body, str) else reply.body
                self.send_response(reply.status)
                for name, value in {"Content-Length": len(body), **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler
