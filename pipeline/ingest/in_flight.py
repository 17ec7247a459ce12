"""What this process is downloading now, so that two fetches at once share the work."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from threading import Condition


class InFlight:
    def __init__(self) -> None:
        self._held: defaultdict[str, set[int]] = defaultdict(set)
        self._lock = Condition()

    @contextmanager
    def take(self, kind: str, ids: Iterable[int]) -> Iterator[set[int]]:
        ours: set[int] = set()
        self.add(kind, ours, ids)
        try:
            yield ours
        finally:
            self.release(kind, ours, list(ours))

    def add(self, kind: str, ours: set[int], ids: Iterable[int]) -> set[int]:
        """Adds to `ours` those that nobody holds, and returns them."""
        with self._lock:
            free = set(ids) - self._held[kind]
            self._held[kind] |= free
            ours |= free
        return free

    def release(self, kind: str, ours: set[int], done: Collection[int]) -> None:
        """Takes them out of `ours` too, since another fetch may claim them next."""
        with self._lock:
            self._held[kind].difference_update(done)
            ours.difference_update(done)
            self._lock.notify_all()

    def wait_for(self, kind: str, ids: Collection[int], seconds: float | None) -> None:
        """For someone who needs what another fetch took first."""
        with self._lock:
            self._lock.wait_for(lambda: self._held[kind].isdisjoint(ids), seconds)
