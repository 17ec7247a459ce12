"""The second look: in idle time the whole model reads open articles, and Chroma finds what words missed."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from pipeline.newsroom import Newsroom, Progress
from pipeline.stories.embedding import from_bytes
from pipeline.stories.library import Library
from pipeline.stories.report import Report, open_since
from storage import clustering, profiles
from storage.vectors import IndexUnavailable, Vectors, VectorStore

log = logging.getLogger(__name__)

_BATCH = 32
_NEIGHBOURS = 6
_WORTH_A_LOOK = 0.5  # On the scale of `Embedder.likeness`.


def open_vectors(room: Newsroom) -> VectorStore:
    """For `room.part`."""
    return VectorStore(room.settings)


def fill(room: Newsroom, progress: Progress, stop: Callable[[], bool]) -> int:
    """Adds what the collection lacks: after damage or a change of model, everything. Returns how many."""
    with room.db.read() as session:
        if not clustering.any_open(session, open_since(room.settings)):
            return 0
    done, alike = 0, []
    try:
        collection = _collection(room)
        held, name = collection.count(), collection.id
        with room.db.read() as session:
            was_restored = held < profiles.count_in_collection(session, name)
        if was_restored:
            with room.db.write() as session:
                profiles.unmark_all(session)
        with room.db.read() as session:
            lacking = profiles.not_in_collection(session, name, open_since(room.settings))
        while done < len(lacking) and not stop():
            alike += _add(room, collection, name, lacking[done : done + _BATCH])
            done = min(done + _BATCH, len(lacking))
            progress("stories.storing_vectors", done, len(lacking))
    except IndexUnavailable as error:
        log.warning("%s Stories go on without it.", error)
    if alike:
        from pipeline.stories.clusterer import Clusterer

        room.part(Clusterer).reconsider(alike)
    return done


def rebuild(room: Newsroom, progress: Progress) -> None:
    room.part(open_vectors).reset()
    fill(room, progress, room.stopping.is_set)


def prune(room: Newsroom) -> None:
    """Drops the profiles and vectors of closed and deleted articles, and starts afresh to free much disk."""
    with room.db.read() as session:
        unused = profiles.unused(session, open_since(room.settings))
    try:
        if stored := [key for key, collection in unused.items() if collection]:
            _collection(room).delete(stored)
        if room.part(open_vectors).is_bloated():
            room.part(open_vectors).reset()
    except IndexUnavailable as error:
        log.warning("%s Its old vectors are kept for now.", error)
        unused = {key: collection for key, collection in unused.items() if not collection}
    with room.db.write() as session:
        profiles.remove(session, unused)


def _collection(room: Newsroom) -> Vectors:
    return room.part(open_vectors).collection("articles", room.part(Library).recipe)


def _add(
    room: Newsroom, collection: Vectors, name: str, article_ids: Sequence[int]
) -> list[tuple[str, str, float]]:
    """Returns the pairs of texts, by key, that turn out to be alike."""
    library = room.part(Library)
    with room.db.read() as session:
        reports = [Report.of(row) for row in clustering.reports(session, article_ids)]
    library.profiles(reports)
    library.read(reports)
    if not (stored := library.vectors(reports)):
        return []
    keys, vectors = list(stored), from_bytes(list(stored.values()))
    collection.upsert(keys, vectors)
    pairs = [
        (key, other, float(library.embedder.likeness(np.array(cosine, np.float32))))
        for key, found in zip(keys, collection.nearest_each(vectors, _NEIGHBOURS), strict=True)
        for other, cosine in found
        if other != key
    ]
    with room.db.write() as session:
        profiles.mark_in_collection(session, keys, name)
    return [pair for pair in pairs if pair[2] >= _WORTH_A_LOOK]
