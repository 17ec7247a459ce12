"""The second look: in idle time the whole model reads open articles, and Chroma finds what words missed."""

import logging
from collections.abc import Callable, Sequence
from threading import Event

import numpy as np

from config.settings import Settings
from pipeline.models.embedder import from_bytes
from pipeline.progress import Progress
from pipeline.stories.clusterer import Clusterer
from pipeline.stories.item import ClusterItem, open_since
from pipeline.stories.profile_store import ProfileStore
from storage.database import Database
from storage.indexes import profiles
from storage.indexes.vectors import IndexUnavailable, Vectors, VectorStore
from storage.queries.ingest import clustering

log = logging.getLogger(__name__)

_BATCH = 32
_NEIGHBOURS = 6
_WORTH_A_LOOK = 0.5  # On the scale of `Embedder.likeness`.


class ArticleVectors:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        store: VectorStore,
        profile_store: ProfileStore,
        clusterer: Clusterer,
        stopping: Event,
    ) -> None:
        self._db = db
        self._settings = settings
        self._store = store
        self._profile_store = profile_store
        self._clusterer = clusterer
        self._stopping = stopping

    def fill(self, progress: Progress, stop: Callable[[], bool]) -> int:
        """Adds what the collection lacks: after damage or a change of model, everything. Returns how many."""
        with self._db.read() as session:
            if not clustering.any_open(session, open_since(self._settings)):
                return 0
        done, alike = 0, []
        try:
            collection = self._collection()
            held, name = collection.count(), collection.id
            with self._db.read() as session:
                was_restored = held < profiles.count_in_collection(session, name)
            if was_restored:
                with self._db.write() as session:
                    profiles.unmark_all(session)
            with self._db.read() as session:
                lacking = profiles.not_in_collection(session, name, open_since(self._settings))
            while done < len(lacking) and not stop():
                alike += self._add(collection, name, lacking[done : done + _BATCH])
                done = min(done + _BATCH, len(lacking))
                progress("stories.storing_vectors", done, len(lacking))
        except IndexUnavailable as error:
            log.warning("%s Stories go on without it.", error)
        if alike:
            self._clusterer.reconsider(alike)
        return done

    def rebuild(self, progress: Progress) -> None:
        self._store.reset()
        self.fill(progress, self._stopping.is_set)

    def prune(self) -> None:
        """Drops the profiles and vectors of closed and deleted articles, and resets a bloated store."""
        with self._db.read() as session:
            unused = profiles.unused(session, open_since(self._settings))
        try:
            if stored := [key for key, collection in unused.items() if collection]:
                self._collection().delete(stored)
            if self._store.is_bloated():
                self._store.reset()
        except IndexUnavailable as error:
            log.warning("%s Its old vectors are kept for now.", error)
            unused = {key: collection for key, collection in unused.items() if not collection}
        with self._db.write() as session:
            profiles.remove(session, unused)

    def _collection(self) -> Vectors:
        return self._store.collection("articles", self._profile_store.recipe)

    def _add(
        self, collection: Vectors, name: str, article_ids: Sequence[int]
    ) -> list[tuple[str, str, float]]:
        """Returns the pairs of texts, by key, that turn out to be alike."""
        profile_store = self._profile_store
        with self._db.read() as session:
            reports = [ClusterItem.of(row) for row in clustering.reports(session, article_ids)]
        profile_store.profiles(reports)
        profile_store.read(reports)
        if not (stored := profile_store.vectors(reports)):
            return []
        keys, vectors = list(stored), from_bytes(list(stored.values()))
        collection.upsert(keys, vectors)
        pairs = [
            (key, other, float(profile_store.embedder.likeness(np.array(cosine, np.float32))))
            for key, found in zip(keys, collection.nearest_each(vectors, _NEIGHBOURS), strict=True)
            for other, cosine in found
            if other != key
        ]
        with self._db.write() as session:
            profiles.mark_in_collection(session, keys, name)
        return [pair for pair in pairs if pair[2] >= _WORTH_A_LOOK]
