"""A chat's next briefing, with a language model's help if there is one."""

import time
from datetime import datetime

from pipeline.briefing.desk import Desk
from pipeline.briefing.entry import Briefing, Entry
from pipeline.briefing.selection import Selection
from pipeline.llm.routing import enabled
from pipeline.newsroom import Newsroom, Progress, no_progress
from storage.receipt import Copy, Occasion, Receipt
from storage.tables.chats import Chat

MOST_SPARES = 30


def compose(
    room: Newsroom,
    chat: Chat,
    now: datetime,
    tag: str = "",
    limit: int | None = None,
    progress: Progress = no_progress,
    wait: float | None = None,
) -> Briefing:
    """`limit` overrides the chat's length and caps, and `wait` the seconds that models are given."""
    length, deadline = limit or chat.length, time.monotonic() + (wait or room.settings.briefing_wait_seconds)
    # A model may merge or pass over some entries, so it is shown a few more.
    spares = min(length * (3 if chat.interests else 1), MOST_SPARES) if enabled(room) else 0
    with room.db.read() as session:
        selection = Selection(Desk(session, chat, now), room.settings.story_open_days, length, tag)
        entries = selection.entries(length + spares, capped=limit is None)
    if not enabled(room):
        return selection.briefing(entries)
    # Imported late, because the checker's patterns are slow to compile.
    from pipeline.llm.review import review
    from pipeline.llm.writing import write

    reviewed = filter(selection.passes, review(room, chat, entries, length, deadline))
    briefing = selection.briefing(list(reviewed)[:length])
    return write(room, chat, briefing, deadline=deadline, progress=progress)


def receipt(entry: Entry, occasion: Occasion) -> Receipt:
    quoted = {entry.lead.id, *(excerpt.article_id for excerpt in entry.excerpts)}
    copies = tuple(Copy(r.id, r.identity, r.version, r.id in quoted, r.digests) for r in entry.reports)
    return Receipt(entry.story_id, entry.role, occasion, f"{entry.title}\n\n{entry.summary}".strip(), copies)
