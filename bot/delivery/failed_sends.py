"""Tells a message that a platform cannot take from an outage, since both get a server error.

The only proof is that a later message reaches the same chat. Until one does, nothing is given up.
"""

from collections import Counter
from datetime import timedelta

from storage.tables.messages import Outgoing
from storage.tables.row import utc_now

TRIES = 3
# For this long the parts of one message keep their order, whatever fails.
IN_ORDER_FOR = timedelta(minutes=10)


class FailedSends:
    """The server errors of one chat's queue."""

    def __init__(self) -> None:
        self.set_aside: list[Outgoing] = []  # Passed over until the rest of the queue has had a try.
        self._errors: Counter[int] = Counter()
        self._overtaken: set[str] = set()  # Batches.

    def failed(self, row: Outgoing) -> None:
        self._errors[row.id] += 1

    def delivered(self) -> None:
        """What was set aside gets its tries afresh, as an outage may have just ended."""
        for row in self.set_aside:
            self._overtaken.add(row.batch)
            del self._errors[row.id]
        self.set_aside.clear()

    def keeps_failing(self, row: Outgoing) -> bool:
        return self._errors[row.id] >= TRIES

    def was_overtaken(self, row: Outgoing) -> bool:
        return row.batch in self._overtaken

    def must_wait(self, row: Outgoing) -> bool:
        return any(
            row.id == other.id or (row.batch == other.batch and not is_overdue(row))
            for other in self.set_aside
        )


def is_overdue(row: Outgoing) -> bool:
    return utc_now() - row.created_at > IN_ORDER_FOR
