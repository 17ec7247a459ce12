"""What questions need and a briefing does not: made in idle time, or all made again on request."""

from collections.abc import Callable
from threading import Event

from config.settings import Settings
from pipeline.briefing.preferences.features import FeatureStore
from pipeline.models.embedder import embedding_models
from pipeline.models.files import first_cached, prepare_model
from pipeline.models.reranker import Reranker
from pipeline.progress import Progress, no_progress
from pipeline.search.passage_index import PassageIndex
from pipeline.text import glossary
from pipeline.upkeep.fulltext_repair import refill_fulltext
from storage.database import Database
from storage.indexes.vectors import VectorStore
from storage.maintenance import integrity


class DerivedIndexes:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        vectors: VectorStore,
        features: FeatureStore,
        passage_index: PassageIndex,
        reranker: Reranker,
        stopping: Event,
    ) -> None:
        self._db = db
        self._settings = settings
        self._vectors = vectors
        self._features = features
        self._passage_index = passage_index
        self._reranker = reranker
        self._stopping = stopping

    def fill(self, progress: Progress, stop: Callable[[], bool], *, passages: bool = True) -> int:
        """Returns how many articles got passage vectors. What `stop` cuts short goes on at the next call.

        Without `passages`, those vectors are left to another process.
        """
        if stop():
            return 0
        glossary.prepare()
        if embedding_model := first_cached(embedding_models(self._settings)):
            prepare_model(embedding_model)  # Mends it before anyone needs it.
        self._features.fill(progress, stop)
        self._reranker.start_download()
        done = self._passage_index.fill(progress, stop) if passages and not stop() else 0
        self._reranker.fetch(stop)
        return done

    def rebuild(self, progress: Progress = no_progress) -> int:
        """Returns how many articles were indexed."""
        with self._db.write() as session:
            integrity.empty_fulltext(session)
        count = refill_fulltext(self._db, self._stopping, progress)
        self._vectors.reset()
        if count:
            self._passage_index.fill(progress, self._stopping.is_set)
        return count
