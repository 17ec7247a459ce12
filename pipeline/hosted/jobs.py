"""What a worker can be asked to do: the pipeline's own stages, on rows named by id.

Each looks again at what is due, so a job that comes late or twice does no harm.
"""

import time
from collections.abc import Callable

from config.errors import DaybriefError
from config.settings import Settings
from pipeline.answers.meaning import PassageIndex
from pipeline.collect.pages import read_pages
from pipeline.collect.polling import poll_feeds
from pipeline.newsroom import Newsroom, no_progress
from pipeline.stories.embedding import Embedder
from pipeline.stories.indexing import index_pending
from pipeline.stories.library import Library
from pipeline.stories.report import Report, open_since
from storage import articles, clustering, feeds
from storage.job_queue import HEARTBEAT_SECONDS
from storage.tables.row import utc_now

# One silent host keeps a download job open for a minute, so many run at once and share the worker's slots.
# Computing takes a core, so a worker does one at a time.
DOWNLOADS, COMPUTING = "downloads", "computing"
JOBS_AT_ONCE = {DOWNLOADS: 128, COMPUTING: 1}
_PASSAGES_SECONDS = 10


class OtherModel(DaybriefError):
    """Each would keep replacing the other's vectors."""


def poll(room: Newsroom, ids: list[int]) -> None:
    with room.db.read() as session:
        due = feeds.to_poll(session, utc_now(), among=ids)
    poll_feeds(room, due)


def read(room: Newsroom, ids: list[int]) -> None:
    with room.db.read() as session:
        due = articles.pages_to_read(session, due_by=utc_now(), among=ids)
    read_pages(room, [page.id for page in due])


def index(room: Newsroom, ids: list[int], model: str) -> None:
    """The whole model reads the news here, which spares the one process that folds it."""
    _check_model(room, model)
    index_pending(room, ids=ids)
    with room.db.read() as session:
        since = open_since(room.settings)
        news = [Report.of(row) for row in clustering.reports(session, ids) if row.fresh_at >= since]
    room.part(Library).read(news)


def passages(room: Newsroom, model: str) -> None:
    """A little at a time, since news that is waiting comes first."""
    _check_model(room, model)
    until = time.monotonic() + _PASSAGES_SECONDS
    room.part(PassageIndex).fill(no_progress, lambda: room.stopping.is_set() or time.monotonic() > until)


JOBS: list[Callable[..., None]] = [poll, read, index, passages]


def silence_allowed(settings: Settings) -> float:
    """The seconds without a heartbeat after which a worker counts as dead."""
    return max(4 * HEARTBEAT_SECONDS, 2 * settings.tick_seconds)


def _check_model(room: Newsroom, model: str) -> None:
    if (ours := room.part(Embedder).name) != model:
        raise OtherModel("hosting.other_model", ours=ours, theirs=model)
