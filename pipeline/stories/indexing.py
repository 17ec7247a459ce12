"""Takes articles whose text is settled through classification and into the full-text index."""

from collections.abc import Collection

from pipeline.newsroom import Newsroom, Progress, no_progress
from pipeline.stories.classify import classify
from pipeline.text.terms import terms
from storage import clustering, fulltext
from storage.tables.articles import Stage


def index_pending(
    room: Newsroom, progress: Progress = no_progress, ids: Collection[int] | None = None
) -> int:
    with room.db.read() as session:
        waiting = clustering.waiting(session, Stage.TEXT, ids)
    for start in range(0, len(waiting), 200):
        with room.db.read() as session:
            rows = clustering.texts(session, waiting[start : start + 200])
        entries = [fulltext.Entry(row.id, terms(row.title), terms(row.text)) for row in rows]
        labels = [classify(row.title, row.text) for row in rows]
        changes = [
            {
                "article": row.id,
                "stage": Stage.INDEXED,
                "keywords": x.keywords,
                "kind": x.kind,
                "quality": x.quality,
                "junk": x.junk or "",
            }
            for row, x in zip(rows, labels, strict=True)
        ]
        with room.db.write() as session:
            fulltext.index(session, entries)
            clustering.change(session, changes)
        progress("stories.indexing", start + len(rows), len(waiting))
    return len(waiting)
