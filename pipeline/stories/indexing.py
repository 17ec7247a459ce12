"""Takes articles whose text is settled through classification, the full-text index and their profile."""

import logging
from collections.abc import Collection, Sequence
from typing import Any

from pipeline.newsroom import Newsroom, Progress, no_progress
from pipeline.stories.analysis import Analysis, analyse
from pipeline.stories.embedding import Embedder
from pipeline.stories.library import Library
from pipeline.stories.report import trusted_text
from pipeline.text.terms import terms
from storage import clustering, fulltext, profiles
from storage.tables.articles import Extent, Stage

log = logging.getLogger(__name__)

_BATCH = 100


def index_pending(
    room: Newsroom, progress: Progress = no_progress, ids: Collection[int] | None = None
) -> int:
    """Indexes the articles that wait for it, or those of them among `ids`. Returns how many."""
    with room.db.read() as session:
        waiting = clustering.waiting(session, Stage.TEXT, ids)
    for start in range(0, len(waiting), _BATCH):
        if room.stopping.is_set():
            return start
        _index(room, waiting[start : start + _BATCH])
        progress("stories.indexing", min(start + _BATCH, len(waiting)), len(waiting))
    if waiting:
        room.part(Embedder).encoder.rest()
    return len(waiting)


def _index(room: Newsroom, article_ids: Sequence[int]) -> None:
    library = room.part(Library)
    with room.db.read() as session:
        rows = clustering.texts(session, article_ids)
    by_text = {row.key: row for row in rows}
    analyses = {}
    for key, row in by_text.items():
        room.precedence.give_way()
        analyses[key] = _analysed(library.embedder, row)
    entries, changes = [], []
    for row in rows:
        found, labels = analyses[row.key], analyses[row.key].labels
        searched = terms(row.text) if row.extent == Extent.SUSPECT else found.text_terms
        entries.append(fulltext.Entry(row.id, found.title_terms, searched))
        marks = {
            "keywords": labels.keywords,
            "kind": labels.kind,
            "quality": labels.quality,
            "junk": labels.junk or "",
        }
        changes.append({"article": row.id, "stage": Stage.INDEXED} | marks)
    with room.db.write() as session:
        current = clustering.unchanged(session, {row.id: row.key for row in rows}, Stage.TEXT)
        fulltext.index(session, [entry for entry in entries if entry.article_id in current])
        profiles.save(session, {key: found.profile.pack() for key, found in analyses.items()}, library.recipe)
        clustering.change(session, [change for change in changes if change["article"] in current])


def _analysed(embedder: Embedder, row: Any) -> Analysis:
    try:
        return analyse(embedder, row.title, trusted_text(row))
    except Exception:
        # If an empty text fails too, the fault is not this article's, and that error is raised.
        blank = analyse(embedder, "", "")
        log.exception("Article %d could not be analysed, and stands alone", row.id)
        return blank
