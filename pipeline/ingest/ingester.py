"""Takes feeds all the way to stories: poll, read pages, index, fold."""

import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event, Lock

from pipeline.http.errors import Stopped, pause_left
from pipeline.ingest.freshness import BRIEFABLE
from pipeline.ingest.in_flight import InFlight
from pipeline.ingest.indexer import Indexer
from pipeline.ingest.page_reader import PageReader
from pipeline.ingest.poll_result import PollResult
from pipeline.ingest.poller import Poller
from pipeline.priority import CommandPriority
from pipeline.progress import Progress, no_progress
from pipeline.stories.clusterer import Clusterer
from storage.database import Database
from storage.queries.ingest import articles, feeds
from storage.tables.articles import Stage
from storage.tables.row import utc_now

# Folding much at once is cheaper, so it waits for a lull in the downloads, but not for long.
_LULL_SECONDS = 1.0
_LONGEST_UNFOLDED_SECONDS = 10.0
_WAIT_A_FOLD = 8  # Times what the last fold took, which bounds folding's share of a long fetch.
_CHECK_SECONDS = 0.1
_LONGEST_LULL_SECONDS = 10.0  # Then someone who is waiting goes on without the slow hosts.
_PATIENCE_SECONDS = 20  # Of someone who adds a feed, if a long round has taken it along.


class Ingester:
    def __init__(
        self,
        db: Database,
        poller: Poller,
        pages: PageReader,
        indexer: Indexer,
        clusterer: Clusterer,
        in_flight: InFlight,
        priority: CommandPriority,
    ) -> None:
        self._db = db
        self._poller = poller
        self._pages = pages
        self._indexer = indexer
        self._clusterer = clusterer
        self._in_flight = in_flight
        self._priority = priority
        self._indexing_backlog = Lock()  # Two rounds at once would both index everything that waits.

    def fetch(
        self,
        feed_ids: Collection[int] | None = None,
        progress: Progress = no_progress,
        *,
        polled: Collection[int] = (),
        fresh_only: bool = False,
    ) -> PollResult:
        """Polls these feeds, or all, due or not, and retries their pages. `polled` have just been read.

        `fresh_only` leaves slow hosts and the pages of old items to the next round, for someone waiting.
        """
        with self._db.read() as session:
            live = set(feeds.to_poll(session))
        chosen = live if feed_ids is None else live & set(feed_ids)

        scope = None if feed_ids is None else chosen
        return self._take_in(chosen - set(polled), scope, progress, only_due=False, fresh_only=fresh_only)

    def poll_due(self, progress: Progress = no_progress) -> PollResult:
        """Does what is due, and whatever an earlier run left unfinished."""
        with self._db.read() as session:
            due = feeds.to_poll(session, due_by=utc_now())
        return self._take_in(due, None, progress, only_due=True, fresh_only=False)

    def _take_in(
        self,
        to_poll: Collection[int],
        scope: set[int] | None,
        progress: Progress,
        *,
        only_due: bool,
        fresh_only: bool,
    ) -> PollResult:
        """Feeds and pages download in a thread each, while this one takes what has arrived into stories.

        `scope` keeps it to some feeds.
        """
        report, asked, unpolled = PollResult(), set[int](), set(to_poll)
        stored, listed, interrupted = Event(), Event(), Event()
        all_asked, next_look = False, 0.0

        def our_feeds() -> set[int] | None:
            return None if scope is None else scope | report.polled

        def watched(key: str, done: int, total: int) -> None:
            if interrupted.is_set():
                raise Stopped
            progress(key, done, total)

        def wait_for_others(kind: str, ids: Collection[int]) -> None:
            if not only_due:
                self._in_flight.wait_for(kind, ids, None if scope is None else _PATIENCE_SECONDS)

        def note_items() -> None:
            listed.set()
            stored.set()

        def poll() -> None:
            self._poller.poll_feeds(to_poll, watched, note_items, report)
            wait_for_others("feeds", to_poll)

        def more_pages() -> list[int] | None:
            nonlocal all_asked, next_look
            if all_asked or interrupted.is_set():
                return None
            all_asked = bool(wait([polling], _CHECK_SECONDS).done)
            if not all_asked and not (listed.is_set() and time.monotonic() > next_look):
                return []
            listed.clear()
            now = utc_now()
            with self._db.read() as session:
                waiting = articles.pages_to_read(session, our_feeds(), due_by=now if only_due else None)
            wanted = [
                page.id
                for page in waiting
                if page.id not in asked
                # A page waits for its own feed, whose poll may yet change the item.
                and (all_asked or page.feed_id in report.polled or page.feed_id not in unpolled)
                and not pause_left(page.page_problem, now)
                and not (fresh_only and now - page.fresh_at > BRIEFABLE)
            ]
            asked.update(wanted)
            next_look = time.monotonic() + _LULL_SECONDS
            return wanted

        def read() -> int:
            # One bar at a time: each stage shows its own once those before it are over.
            updated = self._pages.read_pages(
                (), lambda *step: watched(*step) if polling.done() else None, stored.set, more_pages
            )
            wait_for_others("pages", asked)
            return updated

        def index(progress: Progress) -> None:
            if scope is None:
                with self._indexing_backlog:
                    self._indexer.index_pending(progress)
            else:
                self._indexer.index_pending(progress, ours_at(Stage.TEXT))

        def ours_at(stage: Stage) -> Collection[int] | None:
            """Someone who adds a feed leaves a long fetch's articles to that fetch."""
            if (feed_ids := our_feeds()) is None:
                return None
            with self._db.read() as session:
                return articles.at_stage(session, feed_ids, stage)

        def downloading() -> bool:
            return not (polling.done() and reading.done())

        def keep_up() -> None:
            fold_by: float | None = None
            fold_seconds, busy_at = 0.0, time.monotonic()
            while downloading():
                is_lull = not stored.wait(max(_LULL_SECONDS, fold_seconds))
                stored.clear()
                if not is_lull and downloading():
                    patience = max(_LONGEST_UNFOLDED_SECONDS, _WAIT_A_FOLD * fold_seconds)
                    fold_by = fold_by or time.monotonic() + patience
                    index(lambda *step: None if downloading() else progress(*step))
                    busy_at = time.monotonic()
                if fresh_only and time.monotonic() - busy_at > _LONGEST_LULL_SECONDS:
                    return
                if fold_by and downloading() and (is_lull or time.monotonic() > fold_by):
                    began = time.monotonic()
                    self._clusterer.fold_pending(no_progress, ours_at(Stage.INDEXED))
                    fold_by, fold_seconds = None, time.monotonic() - began

        self._priority.give_way()
        # What an earlier run left unfinished does not wait for this one's feeds.
        note_items()
        threads = ThreadPoolExecutor(2, "collect")
        polling = threads.submit(poll)
        reading = threads.submit(read)
        for download in (polling, reading):
            download.add_done_callback(lambda _: stored.set())
        try:
            keep_up()
            is_cut_short = downloading()
        except Exception:
            threads.shutdown()  # What can be downloaded is kept, though it cannot be indexed yet.
            raise
        finally:
            interrupted.set()
            threads.shutdown(wait=False)
        if not is_cut_short:
            polling.result()
            report.updated += reading.result()
        index(progress)
        self._clusterer.fold_pending(progress, ours_at(Stage.INDEXED))
        return report
