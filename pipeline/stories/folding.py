"""Puts indexed articles into stories."""

from collections.abc import Collection

from pipeline.newsroom import Newsroom, Progress, no_progress
from storage import clustering
from storage.tables.articles import Stage


def fold_pending(room: Newsroom, progress: Progress = no_progress, ids: Collection[int] | None = None) -> int:
    """Folds the articles that wait for it, or those of them among `ids`. Returns how many."""
    with room.db.read() as session:
        if not clustering.waiting(session, Stage.INDEXED, ids):
            return 0
    from pipeline.stories.clusterer import Clusterer

    return room.part(Clusterer).fold(progress, ids)
