"""Sends what waits for destinations when no service is running, as after `daybrief brief` from cron."""

import asyncio

from bot.delivery.outbox import Outbox
from config.strings import say
from storage.database import Database
from storage.queries.messaging import destinations, messages

PATIENCE_SECONDS = 2  # Enough for three tries.


def flush(db: Database, language: str) -> list[str]:
    """A sentence for each destination that did not take everything."""
    with db.read() as session:
        queues = [queue for queue in messages.queues_with_unsent(session) if queue.destination_id]
    if not queues:
        return []
    asyncio.run(Outbox(db, {}, PATIENCE_SECONDS).flush())
    failures = []
    with db.read() as session:
        for queue in queues:
            destination = destinations.get(session, queue.destination_id or 0)
            is_kept = bool(messages.unsent(session, *queue))
            if destination and (destination.trouble or is_kept):
                key = "destinations.delayed" if is_kept else "destinations.given_up"
                reason = destination.trouble or say(language, "destinations.unconfirmed")
                failures.append(say(language, key, destination=destination.label, reason=reason))
    return failures
