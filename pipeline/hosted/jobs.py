"""What a worker can be asked to do: the pipeline's own stages, on rows named by id.

Each looks again at what is due, so a job that comes late or twice does no harm.
"""

import time
from collections.abc import Callable
from threading import Event

from config.errors import DaybriefError
from config.settings import Settings
from pipeline.ingest.indexer import Indexer
from pipeline.ingest.page_reader import PageReader
from pipeline.ingest.poller import Poller
from pipeline.progress import no_progress
from pipeline.search.passage_index import PassageIndex
from pipeline.stories.item import ClusterItem, open_since
from pipeline.stories.profile_store import ProfileStore
from storage.database import Database
from storage.queries.ingest import articles, clustering, feeds
from storage.queries.job_queue import HEARTBEAT_SECONDS
from storage.tables.row import utc_now

# One silent host keeps a download job open for a minute, so many run at once and share the worker's slots.
# Computing takes a core, so a worker does one at a time.
DOWNLOADS, COMPUTING = "downloads", "computing"
JOBS_AT_ONCE = {DOWNLOADS: 128, COMPUTING: 1}
_PASSAGES_SECONDS = 10


class OtherModel(DaybriefError):
    """Each would keep replacing the other's vectors."""


class WorkerJobs:
    """A queued job is the name of a method here, with its arguments, so those names must not change."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        poller: Poller,
        pages: PageReader,
        indexer: Indexer,
        profile_store: ProfileStore,
        passage_index: PassageIndex,
        stopping: Event,
    ) -> None:
        self._db = db
        self._settings = settings
        self._poller = poller
        self._pages = pages
        self._indexer = indexer
        self._profile_store = profile_store
        self._passage_index = passage_index
        self._stopping = stopping

    def all(self) -> list[Callable[..., None]]:
        return [self.poll, self.read, self.index, self.passages]

    def poll(self, ids: list[int]) -> None:
        with self._db.read() as session:
            due = feeds.to_poll(session, utc_now(), among=ids)
        self._poller.poll_feeds(due)

    def read(self, ids: list[int]) -> None:
        with self._db.read() as session:
            due = articles.pages_to_read(session, due_by=utc_now(), among=ids)
        self._pages.read_pages([page.id for page in due])

    def index(self, ids: list[int], model: str) -> None:
        """The whole model reads the news here, which spares the one process that folds it."""
        self._check_model(model)
        self._indexer.index_pending(ids=ids)
        with self._db.read() as session:
            since = open_since(self._settings)
            news = [ClusterItem.of(row) for row in clustering.reports(session, ids) if row.fresh_at >= since]
        self._profile_store.read(news)

    def passages(self, model: str) -> None:
        """A little at a time, since news that is waiting comes first."""
        self._check_model(model)
        until = time.monotonic() + _PASSAGES_SECONDS
        self._passage_index.fill(no_progress, lambda: self._stopping.is_set() or time.monotonic() > until)

    def _check_model(self, model: str) -> None:
        if (ours := self._profile_store.embedder.name) != model:
            raise OtherModel("hosting.other_model", ours=ours, theirs=model)


def silence_allowed(settings: Settings) -> float:
    """The seconds without a heartbeat after which a worker counts as dead."""
    return max(4 * HEARTBEAT_SECONDS, 2 * settings.tick_seconds)
