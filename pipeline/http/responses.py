"""Reads an HTTP response: its body within a size limit, or the failure it stands for."""

import math
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from pipeline.http.download_slots import note_received
from pipeline.http.errors import AskedToWait, FetchError, TransientError
from pipeline.http.host_limits import LONGEST_PAUSE_SECONDS

MEGABYTE = 1024 * 1024
FEED_BYTES = 20 * MEGABYTE
PAGE_BYTES = 8 * MEGABYTE
_NOT_PAGES = ("audio/", "video/", "image/", "application/pdf", "application/zip")
_UNSTATED_PAUSE_SECONDS = 60


def read_body(response: httpx.Response, host: str, *, is_page: bool) -> bytes:
    if is_page and response.headers.get("content-type", "").lower().startswith(_NOT_PAGES):
        raise FetchError("collect.not_a_page")
    limit = PAGE_BYTES if is_page else FEED_BYTES
    body = bytearray()
    for piece in _pieces(response, host, limit):
        note_received(len(piece))
        body += piece
        if len(body) > limit:
            raise FetchError("collect.too_large", host=host, megabytes=limit // MEGABYTE)
    return bytes(body)


def _pieces(response: httpx.Response, host: str, limit: int) -> Iterator[bytes]:
    if response.headers.get("content-encoding", "").lower() not in ("gzip", "x-gzip", "deflate"):
        yield from response.iter_raw()
        return
    # httpx would inflate each chunk whole, which a compression bomb turns into a memory spike.
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        for chunk in response.iter_raw():
            yield inflater.decompress(chunk, limit + 1)
            if inflater.unused_data:
                return
    except zlib.error as error:
        raise FetchError("collect.garbled", host=host) from error


def failure_of(response: httpx.Response, host: str) -> FetchError:
    status = response.status_code
    pause = _retry_after(response.headers.get("retry-after", "").strip())
    if status == 429 or (status == 503 and pause is not None):
        seconds = min(_UNSTATED_PAUSE_SECONDS if pause is None else pause, LONGEST_PAUSE_SECONDS)
        return AskedToWait("collect.asked_to_wait", host=host, seconds=math.ceil(seconds), status=status)
    if status >= 500 or status == 408:
        return TransientError("collect.server_error", host=host, status=status)
    keys = {401: "collect.refused", 403: "collect.refused", 404: "collect.missing", 410: "collect.missing"}
    return FetchError(keys.get(status, "collect.odd_status"), host=host, status=status)


def _retry_after(header: str) -> float | None:
    if header.isdecimal():
        return float(header)
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
