"""Sockets for httpcore that connect only to checked addresses, and give up at a deadline."""

import math
import ssl
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from typing import Any

import httpcore

from pipeline.http.address_guard import AddressGuard, resolve
from pipeline.http.download_slots import raise_if_postponed
from pipeline.http.errors import Stopped

_CHECK_SECONDS = 1.0  # How often a waiting read looks at the stop signal.
_MOST_ADDRESSES = 4


@dataclass
class Deadline:
    """httpx times each read alone, so a server that drips bytes could otherwise hold us for ever."""

    stop: Event
    at: float = math.inf

    def left(self, timeout: float | None = None) -> float:
        if self.stop.is_set():
            raise Stopped
        raise_if_postponed()
        left = min(self.at - time.monotonic(), math.inf if timeout is None else timeout)
        if left <= 0:
            raise httpcore.ReadTimeout
        return left


class Sockets(httpcore.SyncBackend):
    def __init__(self, deadline: Deadline, guard: AddressGuard | None) -> None:
        self._deadline = deadline
        self._guard = guard

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        # The name is resolved once and the socket gets that answer, so DNS cannot swap it after the check.
        addresses = resolve(host)
        if self._guard:
            addresses = self._guard.usable(host, port, addresses)
        # IPv4 first: a broken IPv6 route is the commoner fault, and costs a whole timeout.
        *first, last = sorted(addresses, key=lambda address: ":" in address)[:_MOST_ADDRESSES]
        connect = super().connect_tcp
        for address in first:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return _Stream(connect(address, port, self._deadline.left(timeout)), self._deadline)
        return _Stream(connect(last, port, self._deadline.left(timeout)), self._deadline)


class _Stream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream, deadline: Deadline) -> None:
        self._stream = stream
        self._deadline = deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        until = time.monotonic() + self._deadline.left(timeout)
        while True:
            wait = self._deadline.left(min(until - time.monotonic(), _CHECK_SECONDS))
            with suppress(httpcore.ReadTimeout):
                return self._stream.read(max_bytes, wait)

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._deadline.left(timeout))

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, self._deadline.left(timeout))
        return _Stream(secured, self._deadline)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
