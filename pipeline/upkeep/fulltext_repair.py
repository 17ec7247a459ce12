"""Mends the full-text index from the articles. Briefings do not need it, and go on meanwhile."""

import logging
from threading import Event

from pipeline.progress import Progress, no_progress
from pipeline.search.indexed_text import indexed_text
from storage.database import Database
from storage.indexes import fulltext
from storage.maintenance import integrity
from storage.queries.ingest import clustering
from storage.tables.articles import Stage

log = logging.getLogger(__name__)

_ARTICLES_A_BATCH = 100
_QUICK_LOOK = 200


def repair_fulltext(
    db: Database, stopping: Event, progress: Progress = no_progress, *, thorough: bool
) -> int:
    """The quick look costs the same whatever the archive's size. Returns how many articles were put back."""
    with db.read() as session:
        is_damaged = integrity.fulltext_is_damaged(session, thorough=thorough)
        if not (is_damaged or integrity.unsearchable(session, None if thorough else _QUICK_LOOK)):
            return 0
    log.warning("The full-text index is %s, and is being rebuilt", "damaged" if is_damaged else "incomplete")
    if is_damaged:
        with db.write() as session:
            integrity.empty_fulltext(session)
    return refill_fulltext(db, stopping, progress)


def refill_fulltext(db: Database, stopping: Event, progress: Progress) -> int:
    with db.read() as session:
        missing = integrity.unsearchable(session)
    for start in range(0, len(missing), _ARTICLES_A_BATCH):
        if stopping.is_set():
            return start
        with db.read() as session:
            rows = clustering.texts(session, missing[start : start + _ARTICLES_A_BATCH])
        entries = [indexed_text(row.id, row.title, row.text) for row in rows]
        hashes = {row.id: row.key for row in rows}
        with db.write() as session:
            # One that has changed meanwhile is indexed by the pipeline.
            same = set[int]().union(
                *(clustering.unchanged(session, hashes, s) for s in (Stage.INDEXED, Stage.READY))
            )
            fulltext.index(session, [entry for entry in entries if entry.article_id in same])
        progress("upkeep.reindexing", start + len(rows), len(missing))
    return len(missing)
