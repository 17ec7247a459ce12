"""A chat's next briefing, with a language model's help if there is one."""

import time
from datetime import datetime
from typing import TYPE_CHECKING

from config.settings import Settings
from pipeline.briefing.chat_news import ChatNews
from pipeline.briefing.entry import Briefing, Entry
from pipeline.briefing.preferences.features import FeatureStore
from pipeline.briefing.selection import Selection
from pipeline.models.embedder import Embedder
from pipeline.progress import Progress, no_progress
from storage.database import Database
from storage.queries.reader.receipt import Copy, Occasion, Receipt
from storage.tables.chats import Chat

if TYPE_CHECKING:  # Importing it compiles the checker, which is slow.
    from pipeline.briefing.editor.editor import Editor

MOST_SPARES = 30


def compose(
    db: Database,
    settings: Settings,
    editor: "Editor | None",
    chat: Chat,
    now: datetime,
    tag: str = "",
    limit: int | None = None,
    progress: Progress = no_progress,
    wait: float | None = None,
    embedder: Embedder | None = None,
    features: FeatureStore | None = None,
) -> Briefing:
    """`limit` overrides the chat's length and caps, and `wait` the seconds that models are given."""
    length, deadline = limit or chat.length, time.monotonic() + (wait or settings.briefing_wait_seconds)
    # A model may merge or pass over some entries, so it is shown a few more.
    spares = min(length * (3 if chat.interests else 1), MOST_SPARES) if editor else 0
    with db.read() as session:
        chat_news = ChatNews(session, chat, now)
        scorer = chat_news.scorer(features) if features else None
        selection = Selection(
            chat_news, settings.story_open_days, length, tag, embedder=embedder, scorer=scorer
        )
        entries = selection.entries(length + spares, capped=limit is None)
    if editor is None:
        return selection.briefing(entries)
    reviewed = filter(selection.passes, editor.review(chat, entries, length, deadline))
    briefing = selection.briefing(list(reviewed)[:length])
    return editor.write(chat, briefing, deadline=deadline, progress=progress)


def receipt(entry: Entry, occasion: Occasion) -> Receipt:
    quoted = {entry.lead.id, *(excerpt.article_id for excerpt in entry.excerpts)}
    copies = tuple(Copy(r.id, r.identity, r.version, r.id in quoted, r.digests) for r in entry.reports)
    return Receipt(entry.story_id, entry.role, occasion, f"{entry.title}\n\n{entry.summary}".strip(), copies)
