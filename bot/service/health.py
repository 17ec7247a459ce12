"""Serves `/health` and Prometheus's `/metrics` on loopback, if `metrics_port` is set."""

import json
import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy.exc import SQLAlchemyError

from bot.service.service import Service
from config.errors import DaybriefError
from pipeline.upkeep.home_files import size_of
from storage.maintenance import counts

STALLED_SECONDS = 120
LONGEST_POLL_SECONDS = 2 * 3600
FULL_DISK_BYTES = 10_000_000


class HealthServer(Collector):
    """It answers from a thread of its own, so that it can tell when the service has stalled."""

    def __init__(self, service: Service) -> None:
        self._service, self._app = service, service.app
        self._server: ThreadingHTTPServer | None = None
        # By the monotonic clock, since a clock that is set forward is no illness.
        self._beat_at = self._round_ended_at = time.monotonic()
        self._round = service.polled_at
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def __enter__(self) -> Self:
        if port := self._app.settings.metrics_port:
            try:
                self._server = ThreadingHTTPServer(("127.0.0.1", port), self._handler())
            except OSError as error:
                raise DaybriefError("upkeep.port_taken", port=port, reason=error.strerror) from error
            threading.Thread(target=self._server.serve_forever, args=(0.2,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            self._server.shutdown()
            self._server.server_close()

    async def beat(self) -> None:
        self._beat_at = time.monotonic()
        if self._round != self._service.polled_at:
            self._round, self._round_ended_at = self._service.polled_at, self._beat_at

    def problems(self) -> list[str]:
        """A platform's outage is not among them: the service waits it out, and a restart would not help."""
        now, settings = time.monotonic(), self._app.settings
        patience = 2 * settings.tick_seconds
        found = {
            "stalled": now - self._beat_at > STALLED_SECONDS + patience,
            "polling_stuck": now - self._round_ended_at > LONGEST_POLL_SECONDS + patience,
            "disk_full": shutil.disk_usage(settings.home).free < FULL_DISK_BYTES,
            "database": not self._database_answers(),
        }
        return [name for name, holds in found.items() if holds]

    def collect(self) -> Iterator[Metric]:
        home, healthy = self._app.settings.home, not (problems := self.problems())
        yield GaugeMetricFamily("daybrief_healthy", "Whether /health answers 200", healthy)
        yield _gauge("platform_started", "Whether the bot has logged in", "platform", self._platforms())
        if (workers := self._service.workers) is not None:
            yield GaugeMetricFamily("daybrief_workers", "Workers that were lately heard from", workers)
        since_poll = time.monotonic() - self._round_ended_at
        yield GaugeMetricFamily("daybrief_seconds_since_poll", "Since a round of polling ended", since_poll)
        yield GaugeMetricFamily("daybrief_home_bytes", "The size of the home", size_of(home))
        yield GaugeMetricFamily(
            "daybrief_disk_free_bytes", "On the home's disk", shutil.disk_usage(home).free
        )
        if "database" in problems:
            return
        with self._app.db.read() as session:
            yield _gauge("articles", "Stored articles", "stage", counts.articles_by_stage(session))
            yield _gauge("feeds", "Followed feeds", "status", counts.feeds_by_health(session))
            yield _gauge("chats", "Known chats", "standing", counts.chats_by_standing(session))
            yield _gauge("messages", "Outgoing messages", "progress", counts.messages_by_progress(session))
            yield CounterMetricFamily(
                "daybrief_cloud_dollars", "Spent on models", counts.dollars_spent(session)
            )

    def _database_answers(self) -> bool:
        try:
            with self._app.db.read() as session:
                counts.last_stored_at(session)
        except SQLAlchemyError:
            return False
        return True

    def _platforms(self) -> dict[str, bool]:
        started = self._service.connected.platforms
        return {name: name in started for name in self._app.settings.platforms}

    def _answer(self, path: str) -> tuple[HTTPStatus, str, bytes]:
        if path == "/metrics":
            return HTTPStatus.OK, CONTENT_TYPE_LATEST, generate_latest(self._registry)
        if path != "/health":
            return HTTPStatus.NOT_FOUND, "text/plain", b"Try /health or /metrics\n"
        problems = self.problems()
        body = json.dumps({"ok": not problems, "problems": problems, "platforms": self._platforms()})
        return (
            HTTPStatus.SERVICE_UNAVAILABLE if problems else HTTPStatus.OK,
            "application/json",
            body.encode(),
        )

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            timeout = 10

            def do_GET(self) -> None:
                status, content_type, body = answer(self.path.partition("?")[0].rstrip("/"))
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: object) -> None:
                """A line for every check would drown the log."""

        return Handler


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"daybrief_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
