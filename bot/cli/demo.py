"""`daybrief demo`: the real pipeline on the sample feeds, served on loopback, in a throw-away home."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.channels.terminal.protocol import Call, Output
from bot.channels.terminal.repl import converse, say_line
from bot.channels.terminal.screen import TerminalScreen
from bot.channels.terminal.session import TerminalSession
from bot.commands.chats.typed_values import read_language
from bot.commands.spec import Invocation
from bot.messages.incoming import AT_THE_TERMINAL, TERMINAL, Incoming
from config.errors import DaybriefError
from config.samples import FEED_PATHS, QUESTIONS, sample_site
from config.settings import Settings
from config.settings_file import load_settings
from config.strings import machine_language, say
from storage.tables.row import utc_now


def demo(typed: Invocation) -> None:
    named = str(typed.options.get("language", machine_language()))
    language = read_language(named)
    # Of the user's settings only the models are taken: no token, key or database is touched.
    models = load_settings().model_dump(include={"embedding_model", "reranker_model"})
    with (
        TemporaryDirectory(prefix="daybrief-") as home,
        _sample_server() as site,
        TerminalSession(Path(home)) as session,
    ):
        session.host(Settings(home=Path(home), allow_private_hosts=True, **models))
        print(say(language, "cli.demo_intro"), end="\n\n", flush=True)
        for step in (
            f"/settings language {named}",
            "/add " + " ".join(site + path for path in FEED_PATHS),
            "/fetch",
        ):
            session.call(Call(Incoming(TERMINAL, AT_THE_TERMINAL, text=step), Path()), _OnlyProgress())
        say_line(session, "/brief", {})
        if sys.stdin.isatty():
            print(say(language, "cli.demo_try", question=QUESTIONS[language]))
            converse(session, {}, language)
        else:
            print(f"you> {QUESTIONS[language]}\n")
            say_line(session, QUESTIONS[language], {})


class _OnlyProgress(TerminalScreen):
    def show(self, output: Output) -> None:
        self.clear()
        if output.failed:
            raise DaybriefError("cli.demo_failed", reason=output.text)


@contextmanager
def _sample_server() -> Iterator[str]:
    class Pages(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            content_type, body = site.get(self.path.partition("?")[0], ("text/plain", b""))
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Requests are not news."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        base = f"http://127.0.0.1:{server.server_port}"
        site = sample_site(base, utc_now())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield base
        server.shutdown()
