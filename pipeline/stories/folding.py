"""Puts indexed articles into stories."""

from collections import Counter

import numpy as np
from sqlmodel import col, select

from pipeline.newsroom import Newsroom, Progress, no_progress
from pipeline.text.terms import terms
from storage import clustering
from storage.tables.articles import Article, Stage


def fold_pending(room: Newsroom, progress: Progress = no_progress) -> int:
    from scipy.sparse import csr_array

    with room.db.read() as session:
        if not (waiting := set(clustering.waiting(session, Stage.INDEXED))):
            return 0
        query = select(Article).where(col(Article.stage).in_([Stage.INDEXED, Stage.READY]))
        rows = session.exec(query.order_by(col(Article.id))).all()
    bags = [set(terms(f"{row.title} {row.text[:500]}")) for row in rows]
    counts = Counter(term for bag in bags for term in bag)
    column = {term: at for at, term in enumerate(counts)}
    cells = [(np.log(1 + 50 / counts[t] ** 0.5), at, column[t]) for at, bag in enumerate(bags) for t in bag]
    weights, at, to = zip(*cells or [(0, 0, 0)], strict=True)
    matrix = csr_array((weights, (at, to)), shape=(len(rows), len(column) + 1))
    matrix = csr_array(matrix / np.sqrt((matrix * matrix).sum(axis=1) + 1e-9)[:, None])
    likeness = (matrix @ matrix.T).toarray()
    originals: dict[str, int] = {}
    changes = []
    with room.db.write() as session:
        for place, row in enumerate(rows):
            original = originals.setdefault(row.content_hash if len(row.text) > 200 else str(row.id), row.id)
            if row.id in waiting:
                best = int(likeness[place, :place].argmax()) if place else None
                if row.story_id is None and best is not None and likeness[place, best] > 0.25:
                    row.story_id = rows[best].story_id
                row.story_id = row.story_id or clustering.new_stories(session, 1)[0]
                changes.append(
                    {
                        "article": row.id,
                        "stage": Stage.READY,
                        "story_id": row.story_id,
                        "original_id": original,
                    }
                )
        clustering.change(session, changes)
    return len(waiting)
