"""Takes articles whose text is settled through classification, the full-text index and their profile."""

import logging
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any

from config.errors import DaybriefError
from pipeline.extract.process_pool import DocumentPool, spare_cores
from pipeline.models.embedder import Embedder
from pipeline.priority import CommandPriority
from pipeline.progress import Progress, no_progress
from pipeline.search.indexed_text import indexed_text
from pipeline.stories.analysis import Analysis, analyse, analyse_words
from pipeline.stories.item import trusted_text
from pipeline.stories.profile_store import ProfileStore
from pipeline.text.terms import terms
from storage.database import Database
from storage.indexes import fulltext, profiles
from storage.queries.ingest import clustering
from storage.tables.articles import Extent, Stage

log = logging.getLogger(__name__)

_BATCH = 100
# A backlog of this many characters pays for starting the worker processes on it.
_SHARED_FROM = 500_000

Batch = tuple[list[Any], Mapping[str, Analysis]]  # Rows, and by key what a worker has made of their words.


class Indexer:
    def __init__(
        self,
        db: Database,
        profile_store: ProfileStore,
        workers: DocumentPool,
        stopping: Event,
        priority: CommandPriority,
    ) -> None:
        self._db = db
        self._profile_store = profile_store
        self._workers = workers
        self._stopping = stopping
        self._priority = priority

    def index_pending(self, progress: Progress = no_progress, ids: Collection[int] | None = None) -> int:
        """Indexes the articles that wait for it, or those of them among `ids`. Returns how many."""
        with self._db.read() as session:
            waiting = clustering.waiting(session, Stage.TEXT, ids)
            is_large = len(waiting) > _BATCH and clustering.characters(session, waiting) >= _SHARED_FROM
        parts = deque(waiting[start : start + _BATCH] for start in range(0, len(waiting), _BATCH))
        helpers, done = spare_cores() if is_large else 0, 0
        shared: deque[Future[Batch]] = deque()
        with ThreadPoolExecutor(max(helpers, 1), "index") as threads:
            while (parts or shared) and not self._stopping.is_set():
                # Each worker has a batch in hand and one to come. While none is ready, one is done here.
                while len(parts) > 1 and len(shared) < min(2 * helpers, len(parts)):
                    shared.append(threads.submit(self._from_worker, parts.popleft()))
                is_ready = shared and (shared[0].done() or not parts)
                rows, of_words = shared.popleft().result() if is_ready else (self._rows(parts.popleft()), {})
                self._index(rows, of_words)
                done += len(rows)
                progress("stories.indexing", done if parts or shared else len(waiting), len(waiting))
        if waiting:
            self._profile_store.embedder.encoder.rest()
        return done

    def _rows(self, article_ids: Sequence[int]) -> list[Any]:
        with self._db.read() as session:
            return clustering.texts(session, article_ids)

    def _from_worker(self, article_ids: Sequence[int]) -> Batch:
        rows = self._rows(article_ids)
        texts = {row.key: (row.title, trusted_text(row)) for row in rows}
        try:
            return rows, dict(zip(texts, self._workers.run(analyse_words, [*texts.values()]), strict=True))
        except DaybriefError:  # Then they are done here, where one that fails does so alone.
            return rows, {}

    def _index(self, rows: Sequence[Any], of_words: Mapping[str, Analysis]) -> None:
        profile_store = self._profile_store
        analyses = {}
        for key, row in {row.key: row for row in rows}.items():
            self._priority.give_way()
            analyses[key] = _analysed(profile_store.embedder, row, of_words.get(key))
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


def _analysed(embedder: Embedder, row: Any, of_words: Analysis | None) -> Analysis:
    try:
        return analyse(embedder, row.title, trusted_text(row), of_words)
    except Exception:
        # If an empty text fails too, the fault is not this article's, and that error is raised.
        blank = analyse(embedder, "", "")
        log.exception("Article %d could not be analysed, and stands alone", row.id)
        return blank
