"""Takes articles whose text is settled through classification, the full-text index and their profile."""

import logging
from collections.abc import Collection, Sequence
from threading import Event
from typing import Any

from pipeline.models.embedder import Embedder
from pipeline.priority import CommandPriority
from pipeline.progress import Progress, no_progress
from pipeline.search.indexed_text import indexed_text
from pipeline.stories.analysis import Analysis, analyse
from pipeline.stories.item import trusted_text
from pipeline.stories.profile_store import ProfileStore
from pipeline.text.terms import terms
from storage.database import Database
from storage.indexes import fulltext, profiles
from storage.queries.ingest import clustering
from storage.tables.articles import Extent, Stage

log = logging.getLogger(__name__)

_BATCH = 100


class Indexer:
    def __init__(
        self, db: Database, profile_store: ProfileStore, stopping: Event, priority: CommandPriority
    ) -> None:
        self._db = db
        self._profile_store = profile_store
        self._stopping = stopping
        self._priority = priority

    def index_pending(self, progress: Progress = no_progress, ids: Collection[int] | None = None) -> int:
        """Indexes the articles that wait for it, or those of them among `ids`. Returns how many."""
        with self._db.read() as session:
            waiting = clustering.waiting(session, Stage.TEXT, ids)
        for start in range(0, len(waiting), _BATCH):
            if self._stopping.is_set():
                return start
            self._index(waiting[start : start + _BATCH])
            progress("stories.indexing", min(start + _BATCH, len(waiting)), len(waiting))
        if waiting:
            self._profile_store.embedder.encoder.rest()
        return len(waiting)

    def _index(self, article_ids: Sequence[int]) -> None:
        profile_store = self._profile_store
        with self._db.read() as session:
            rows = clustering.texts(session, article_ids)
        by_text = {row.key: row for row in rows}
        analyses = {}
        for key, row in by_text.items():
            self._priority.give_way()
            analyses[key] = _analysed(profile_store.embedder, row)
        entries, changes = [], []
        for row in rows:
            found, labels = analyses[row.key], analyses[row.key].labels
            searched = terms(row.text) if row.extent == Extent.SUSPECT else found.text_terms
            entries.append(indexed_text(row.id, row.title, row.text, (found.title_terms, searched)))
            marks = {
                "keywords": labels.keywords,
                "kind": labels.kind,
                "quality": labels.quality,
                "junk": labels.junk or "",
            }
            changes.append({"article": row.id, "stage": Stage.INDEXED} | marks)
        with self._db.write() as session:
            current = clustering.unchanged(session, {row.id: row.key for row in rows}, Stage.TEXT)
            fulltext.index(session, [entry for entry in entries if entry.article_id in current])
            profiles.save(
                session, {key: found.profile.pack() for key, found in analyses.items()}, profile_store.recipe
            )
            clustering.change(session, [change for change in changes if change["article"] in current])


def _analysed(embedder: Embedder, row: Any) -> Analysis:
    try:
        return analyse(embedder, row.title, trusted_text(row))
    except Exception:
        # If an empty text fails too, the fault is not this article's, and that error is raised.
        blank = analyse(embedder, "", "")
        log.exception("Article %d could not be analysed, and stands alone", row.id)
        return blank
