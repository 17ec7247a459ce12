"""Cuts downloads into jobs."""

from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import urlsplit

from pipeline.http.download_pool import by_host

Batch = tuple[list[int], str | None]  # Ids, and the lock that their job takes.


def in_batches(ids: Sequence[int], size: int) -> Iterator[Batch]:
    return ((list(ids[start : start + size]), None) for start in range(0, len(ids), size))


def in_host_batches(urls: Mapping[int, str], size: int) -> Iterator[Batch]:
    """Small hosts share a job. A large one's jobs take turns, or every worker would be waiting on it."""
    mixed: list[int] = []
    for ids in by_host(urls, urls.__getitem__):
        if len(ids) > size // 4:
            host = urlsplit(urls[ids[0]]).netloc.rpartition("@")[2]
            yield from ((part, host) for part, _ in in_batches(ids, size))
            continue
        if len(mixed) + len(ids) > size:
            yield mixed, None
            mixed = []
        mixed += ids
    if mixed:
        yield mixed, None
