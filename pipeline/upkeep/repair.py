"""Rebuilds the derived indexes from the articles. Briefings need neither, and go on meanwhile."""

import logging

from pipeline.newsroom import Newsroom, Progress, no_progress
from pipeline.stories import vector_index
from pipeline.text.terms import terms
from storage import clustering, fulltext, soundness
from storage.tables.articles import Stage

log = logging.getLogger(__name__)

_ARTICLES_A_BATCH = 100
_QUICK_LOOK = 200


def reindex(room: Newsroom, progress: Progress = no_progress) -> int:
    """Returns how many articles were indexed."""
    from pipeline.answers.meaning import PassageIndex

    with room.db.write() as session:
        soundness.empty_fulltext(session)
    count = _refill_fulltext(room, progress)
    vector_index.rebuild(room, progress)
    if count:
        room.part(PassageIndex).fill(progress, room.stopping.is_set)
    return count


def repair_fulltext(room: Newsroom, progress: Progress = no_progress, *, thorough: bool) -> int:
    """The quick look costs the same whatever the archive's size. Returns how many articles were put back."""
    with room.db.read() as session:
        is_damaged = soundness.fulltext_is_damaged(session, thorough=thorough)
        if not (is_damaged or soundness.unsearchable(session, None if thorough else _QUICK_LOOK)):
            return 0
    log.warning("The full-text index is %s, and is being rebuilt", "damaged" if is_damaged else "incomplete")
    if is_damaged:
        with room.db.write() as session:
            soundness.empty_fulltext(session)
    return _refill_fulltext(room, progress)


def _refill_fulltext(room: Newsroom, progress: Progress) -> int:
    with room.db.read() as session:
        missing = soundness.unsearchable(session)
    for start in range(0, len(missing), _ARTICLES_A_BATCH):
        if room.stopping.is_set():
            return start
        with room.db.read() as session:
            rows = clustering.texts(session, missing[start : start + _ARTICLES_A_BATCH])
        entries = [fulltext.Entry(row.id, terms(row.title), terms(row.text)) for row in rows]
        hashes = {row.id: row.key for row in rows}
        with room.db.write() as session:
            # One that has changed meanwhile is indexed by the pipeline.
            same = set[int]().union(
                *(clustering.unchanged(session, hashes, s) for s in (Stage.INDEXED, Stage.READY))
            )
            fulltext.index(session, [entry for entry in entries if entry.article_id in same])
        progress("upkeep.reindexing", start + len(rows), len(missing))
    return len(missing)
