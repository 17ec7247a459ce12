"""Reads the pages of articles whose feed has less than their text."""

from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlmodel import Session

from config.errors import DaybriefError
from pipeline.extract.article import Extraction, extract_page
from pipeline.extract.process_pool import DocumentPool
from pipeline.http.client import HttpClient, HttpSession, Login
from pipeline.http.download_pool import DownloadPool
from pipeline.http.errors import AskedToWait, FetchError, as_problem, pause_left
from pipeline.http.privacy.scrubbing import Scrubber
from pipeline.http.urls import LONGEST_URL, clean_link, is_front_page, site_name
from pipeline.ingest.boilerplate.detection import Sample
from pipeline.ingest.boilerplate.pieces import without
from pipeline.ingest.change_detection import essence
from pipeline.ingest.identity import identity_of
from pipeline.ingest.in_flight import InFlight
from pipeline.ingest.versions import learn_boilerplate, replace_text, settle
from pipeline.priority import CommandPriority
from pipeline.progress import Progress, no_progress
from pipeline.sources.feed_discovery import same_site
from pipeline.sources.item import Form
from pipeline.sources.kinds.redirects import destination, refresh_target
from pipeline.sources.kinds.transcripts import read_transcript
from storage.database import Database
from storage.queries.ingest import articles, feeds
from storage.queries.ingest.articles import PageJob
from storage.tables.articles import Article, Extent, Stage
from storage.tables.feeds import Feed
from storage.tables.row import utc_now

RETRY_AFTER = (timedelta(minutes=30), timedelta(hours=3), timedelta(hours=20))
_FINAL = {"robots", "private_host", "not_http", "not_a_page", "too_large", "reader_hung"}
_PUT_OFF_FOR = timedelta(days=7)
_PAGES_A_BATCH = 200
_OPENING = 400  # Enough of the feed's text to recognise it on the page.


@dataclass(frozen=True, slots=True)
class Page(Extraction):
    url: str  # After every redirect.


class PageReader:
    def __init__(
        self,
        db: Database,
        web: HttpClient,
        workers: DocumentPool,
        in_flight: InFlight,
        priority: CommandPriority,
    ) -> None:
        self._db = db
        self._web = web
        self._workers = workers
        self._in_flight = in_flight
        self._priority = priority

    def read_pages(
        self,
        article_ids: Collection[int],
        progress: Progress = no_progress,
        on_stored: Callable[[], None] = lambda: None,
        more: Callable[[], Collection[int] | None] = lambda: None,
    ) -> int:
        """Reads those of the pages that are still wanted. Returns how many articles have a new version.

        `more` is asked between batches for further pages, until it gives None.
        """
        updated = done = 0
        in_flight = self._in_flight
        logins: dict[int, Login] = {}
        passed_on: set[int] = set()

        def read(visit: HttpSession, job: PageJob) -> Extraction:
            if job.is_transcript:
                got = visit.page(job.url, logins.get(job.feed_id))
                return Extraction(
                    job.title, self._workers.run(read_transcript, got.body, got.content_type), None
                )
            return self.read_page(visit, job.url, logins.get(job.feed_id), job.title, job.opening)

        pool = DownloadPool(self._web, self._priority, lambda job: job.url, read, _PAGES_A_BATCH)
        with in_flight.take("pages", ()) as ours, closing(pool):
            asked: Collection[int] | None = article_ids
            while (asked is not None or pool.left) and not self._web.stop.is_set():
                if asked and (free := in_flight.add("pages", ours, asked)):
                    with self._db.read() as session:
                        jobs = articles.page_jobs(session, free, _OPENING)
                        sources = feeds.by_ids(session, {job.feed_id for job in jobs})
                    logins.update({feed.id: Login(feed.url, feed.headers) for feed in sources})
                    pool.add(jobs)
                outcomes = {job.id: outcome for job, outcome in pool.next_batch()}
                late = {job.id for job in pool.held_up()} - passed_on
                if outcomes or late:
                    with self._db.write() as session:
                        updated += _record_batch(session, outcomes)
                        # These go on with the feed's text, which the page replaces if it comes.
                        for article in articles.by_ids(session, late):
                            _pass_on(article)
                    passed_on |= late
                    in_flight.release("pages", ours, outcomes)
                    on_stored()
                    done += len(outcomes)
                    progress("collect.reading", done, done + pool.left)
                asked = None if asked is None else more()
        return updated

    def read_page(
        self, visit: HttpSession, url: str, login: Login | None = None, title: str = "", excerpt: str = ""
    ) -> Page:
        got = visit.page(url, login)
        if onward := refresh_target(got.body, got.url):
            got = visit.page(onward, login)
        if is_front_page(got.url) and not is_front_page(url):
            # Sites send readers there from what they have taken down, and its text is other stories'.
            raise FetchError("collect.front_page")
        found = self._workers.run(extract_page, got.body, got.url, got.content_type, title, excerpt)
        return Page(found.title, found.text, found.suspect, got.url)


def _record_batch(session: Session, outcomes: Mapping[int, Extraction | DaybriefError]) -> int:
    """Pages are compared before any is stored, so a notice served for all of them replaces no excerpt."""
    read = articles.by_ids(session, outcomes)
    samples: dict[int, list[Sample]] = {article.feed_id: [] for article in read}
    for article in read:
        if isinstance(page := outcomes[article.id], Extraction) and not page.suspect:
            samples[article.feed_id].append(Sample(article.title, page.text))
    keys = {feed_id: learn_boilerplate(session, feed_id, pages) for feed_id, pages in samples.items()}
    sources = {feed.id: feed for feed in feeds.by_ids(session, samples)}
    updated = 0
    for article in read:
        if isinstance(outcome := outcomes[article.id], Extraction):
            outcome = replace(outcome, text=without(outcome.text, keys[article.feed_id]))
        updated += record(session, sources[article.feed_id], article, outcome, utc_now())
    return updated


def record(
    session: Session, feed: Feed, article: Article, outcome: Extraction | DaybriefError, now: datetime
) -> bool:
    """The article moves on with the best text we have. Returns whether that is a new version."""
    is_version = False
    if isinstance(outcome, Extraction):
        scrubber = Scrubber(feed.url, feed.headers)
        outcome = replace(outcome, text=scrubber.text(outcome.text))
        if isinstance(outcome, Page) and article.form == Form.LINK and not outcome.suspect:
            _follow(session, article, clean_link(scrubber.link(destination(outcome.url))))
    article.page_due_at, article.page_problem = None, {}
    if isinstance(outcome, AskedToWait) and outcome.status is None:
        # The host was not even asked, so this does not count as a try.
        article.page_problem = as_problem(outcome, now)
        if now - article.seen_at < _PUT_OFF_FOR:
            article.page_due_at = now + timedelta(seconds=max(outcome.seconds, 60))
    elif isinstance(outcome, DaybriefError):
        _note_failure(article, outcome, now)
    elif outcome.suspect or not outcome.text:
        _note_failure(article, DaybriefError(f"collect.suspect_{outcome.suspect or 'short'}"), now)
        _salvage(article, outcome)
    else:
        article.page_tries += 1
        if article.transcript_url:
            # The notes stay first, since they say what the episode is about.
            if not article.from_page:
                replace_text(article, article.title, f"{article.text}\n\n{outcome.text}".strip(), Extent.FULL)
                article.from_page = True
        elif article.from_page:
            is_version = settle(session, article, article.title, outcome.text, Extent.FULL, now)
            # Only reads that find nothing count towards the limit, so a live report is followed to its end.
            article.page_tries = 1 if is_version else article.page_tries
        elif article.extent == Extent.SUSPECT or len(outcome.text) * 2 > len(article.text):
            replace_text(article, article.title, outcome.text, Extent.FULL)
            article.from_page = True
    _pass_on(article)
    return is_version


def _follow(session: Session, article: Article, url: str) -> None:
    """A shortened or counted link gives way to the publisher's own."""
    if url and len(url.encode()) <= LONGEST_URL and not same_site(url, article.url):
        if article.publisher == site_name(article.url):
            article.publisher = site_name(url)
        article.url = url
        # Once past this stage, a chat may have had it under the identity that it has.
        if article.stage == Stage.PAGE and article.ready_at is None:
            _rename(session, article, identity_of(url))


def _rename(session: Session, article: Article, identity: str) -> None:
    """The feed's memory follows, so that the item's points still reach the article."""
    known = feeds.memory(session, article.feed_id)
    if all(name != identity for name, *_ in known) and not articles.by_identity(
        session, article.feed_id, [identity]
    ):
        renamed = [[identity if name == article.identity else name, *rest] for name, *rest in known]
        feeds.remember(session, article.feed_id, renamed)
        article.identity = identity


def _pass_on(article: Article) -> None:
    if article.stage == Stage.PAGE:
        article.stage = Stage.TEXT


def _salvage(article: Article, page: Extraction) -> None:
    """The feed's excerpt stays, unless the page is more of it. With no excerpt, suspect text is kept."""
    if article.extent in (Extent.HEADLINE, Extent.SUSPECT) and page.text:
        replace_text(article, article.title, page.text, Extent.SUSPECT)
    elif (
        article.extent == Extent.EXCERPT
        and page.suspect == "short"
        and essence(article.text) in essence(page.text)
    ):
        replace_text(article, article.title, page.text, Extent.EXCERPT)


def _note_failure(article: Article, error: DaybriefError, now: datetime) -> None:
    article.page_tries += 1
    article.page_problem = as_problem(error, now)
    is_final = error.key.partition(".")[2] in _FINAL or (
        isinstance(error, FetchError) and error.status == 410
    )
    if not is_final and article.page_tries <= len(RETRY_AFTER):
        pause = timedelta(seconds=pause_left(article.page_problem, now))
        article.page_due_at = now + max(RETRY_AFTER[article.page_tries - 1], pause)
