"""Takes feeds all the way to stories: poll, read pages, index, fold."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock

from pipeline.collect.failures import Stopped, pause_left
from pipeline.collect.freshness import BRIEFABLE
from pipeline.collect.lanes import Claims
from pipeline.collect.pages import read_pages
from pipeline.collect.polling import poll_feeds
from pipeline.collect.report import Report
from pipeline.newsroom import Newsroom, Progress, no_progress
from pipeline.stories.folding import fold_pending
from pipeline.stories.indexing import index_pending
from storage import articles, feeds
from storage.tables.articles import Stage
from storage.tables.row import utc_now

# In the service, so that a large import holds up neither polling nor the stories of what is already read.
PAGES_A_ROUND = 1000
_PATIENCE_SECONDS = 20  # Of someone who adds a feed, if a long round has taken it along.


def fetch(
    room: Newsroom,
    feed_ids: Collection[int] | None = None,
    progress: Progress = no_progress,
    *,
    polled: Collection[int] = (),
    fresh_only: bool = False,
) -> Report:
    """Polls these feeds, or all, due or not, and retries their pages. Those in `polled` have just been read.

    `fresh_only` leaves the pages of old items to the next round, for someone who is waiting.
    """
    with room.db.read() as session:
        live = set(feeds.to_poll(session))
    chosen = live if feed_ids is None else live & set(feed_ids)

    scope = None if feed_ids is None else chosen
    return _take_in(room, chosen - set(polled), scope, progress, only_due=False, fresh_only=fresh_only)


def poll_due(room: Newsroom, progress: Progress = no_progress) -> Report:
    """Does what is due, and whatever an earlier run left unfinished."""
    with room.db.read() as session:
        due = feeds.to_poll(session, due_by=utc_now())
    return _take_in(room, due, None, progress, only_due=True, fresh_only=False)


def _take_in(
    room: Newsroom,
    to_poll: Collection[int],
    scope: set[int] | None,
    progress: Progress,
    *,
    only_due: bool,
    fresh_only: bool,
) -> Report:
    """Downloads in a thread while this one indexes what has arrived. `scope` keeps it to some feeds."""
    stored, interrupted = Event(), Event()

    def watched(key: str, done: int, total: int) -> None:
        if interrupted.is_set():
            raise Stopped
        progress(key, done, total)

    def wait_for_others(kind: str, ids: Collection[int]) -> None:
        if not only_due:
            room.part(Claims).wait_for(kind, ids, None if scope is None else _PATIENCE_SECONDS)

    def collect() -> Report:
        nonlocal scope
        report = poll_feeds(room, to_poll, watched, stored.set)
        wait_for_others("feeds", to_poll)
        scope = None if scope is None else scope | report.polled
        now = utc_now()
        with room.db.read() as session:
            waiting = articles.pages_to_read(session, scope, due_by=now if only_due else None)
        wanted = [
            page.id
            for page in sorted(waiting, key=lambda page: page.fresh_at, reverse=True)
            if not pause_left(page.page_problem, now) and not (fresh_only and now - page.fresh_at > BRIEFABLE)
        ]
        wanted = wanted[:PAGES_A_ROUND] if only_due else wanted
        report.updated += read_pages(room, wanted, watched, stored.set)
        wait_for_others("pages", wanted)
        return report

    def index(progress: Progress) -> None:
        if scope is None:
            with room.part(_backlog_turn):
                index_pending(room, progress)
        else:
            index_pending(room, progress, ours_at(Stage.TEXT))

    def ours_at(stage: Stage) -> Collection[int] | None:
        """Someone who adds a feed leaves a long fetch's articles to that fetch."""
        with room.db.read() as session:
            return None if scope is None else articles.at_stage(session, scope, stage)

    room.precedence.give_way()
    thread = ThreadPoolExecutor(1, "collect")
    collecting = thread.submit(collect)
    collecting.add_done_callback(lambda _: stored.set())
    try:
        while not collecting.done() and stored.wait():
            stored.clear()
            if not collecting.done():
                # One bar at a time: indexing shows its own once the downloads are over.
                index(lambda *step: progress(*step) if collecting.done() else None)
    except Exception:
        collecting.exception()  # What can be downloaded is kept, though it cannot be indexed yet.
        raise
    finally:
        interrupted.set()
        thread.shutdown(wait=False)
    report = collecting.result()
    index(progress)
    fold_pending(room, progress, ours_at(Stage.INDEXED))
    return report


def _backlog_turn(room: Newsroom) -> Lock:
    """Two rounds at once would both index everything that waits."""
    return Lock()
