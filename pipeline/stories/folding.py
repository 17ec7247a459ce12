"""Puts indexed articles into stories."""

from pipeline.newsroom import Newsroom, Progress, no_progress
from storage import clustering
from storage.tables.articles import Stage


def fold_pending(room: Newsroom, progress: Progress = no_progress) -> int:
    """Returns how many articles were waiting. With none, it loads nothing."""
    with room.db.read() as session:
        if not clustering.waiting(session, Stage.INDEXED):
            return 0
    from pipeline.stories.clusterer import Clusterer

    return room.part(Clusterer).fold(progress)
