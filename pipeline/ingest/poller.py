"""Polls feeds, and records what came of each poll."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from sqlmodel import Session

from config.errors import DaybriefError
from pipeline.extract.document_type import find_root
from pipeline.extract.process_pool import DocumentPool
from pipeline.http.client import Download, HttpClient, HttpSession
from pipeline.http.download_pool import download_each, unexpected
from pipeline.http.errors import AskedToWait, pause_left
from pipeline.http.urls import host_of
from pipeline.ingest import poll_schedule, store_items
from pipeline.ingest.in_flight import InFlight
from pipeline.ingest.poll_result import PollResult
from pipeline.priority import CommandPriority
from pipeline.progress import Progress, no_progress
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.locate import Found, download, locate, read
from storage.database import Database, explain_failure
from storage.queries.ingest import feeds, subscriptions
from storage.queries.messaging import notices
from storage.tables.feeds import Feed, FeedKind, Health
from storage.tables.row import utc_now

_FEEDS_A_BATCH = 20
_LONGEST_TITLE = 100
_PROLOG_BYTES = 4096
_FEED_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.I)
_FIRST_ITEM = re.compile(rb"<(?:item|entry)[\s>]")


@dataclass(frozen=True)
class FeedSnapshot:
    """A feed's document, ready to be stored."""

    source: FeedAddress
    kind: FeedKind
    title: str
    etag: str
    last_modified: str
    body_hash: str
    listed: list[store_items.Listed] | None  # None if the items are as they were.

    @classmethod
    def of(cls, found: Found) -> "FeedSnapshot":
        got, parsed = found.download, found.parsed
        listed = store_items.prepare(parsed.items, found.source.url)
        # With these, the server would answer "unchanged" and never send the rest.
        etag, modified = ("", "") if _broke_off(got) else (got.etag, got.last_modified)
        return cls(found.source, found.kind, parsed.title, etag, modified, _body_hash(got), listed)


class Poller:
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

    def poll_feeds(
        self,
        feed_ids: Collection[int],
        progress: Progress = no_progress,
        on_stored: Callable[[], None] = lambda: None,
        report: PollResult | None = None,
    ) -> PollResult:
        """Polls these now, due or not, unless their host asked for a pause. `report` fills as it goes."""
        report = report or PollResult()
        with self._in_flight.take("feeds", feed_ids) as ours:
            with self._db.read() as session:
                # Failing feeds go last, so that they cannot use up their host's chances.
                waiting = sorted(feeds.by_ids(session, ours), key=lambda feed: feed.repeats)
            for feed in waiting:
                if seconds := pause_left(feed.problem, utc_now()):
                    host = host_of(feed.url)
                    report.failures[feed.id] = AskedToWait(
                        "collect.asked_to_wait", host=host, seconds=seconds
                    )
            waiting = [feed for feed in waiting if feed.id not in report.failures]
            done = 0
            for batch in download_each(
                self._web, self._priority, waiting, lambda feed: feed.url, self._poll, _FEEDS_A_BATCH
            ):
                before = report.new + report.updated
                with self._db.write() as session:
                    outcomes = {feed.id: outcome for feed, outcome in batch}
                    for feed in feeds.by_ids(session, outcomes):
                        _record_alone(session, feed, outcomes[feed.id], report)
                self._in_flight.release("feeds", ours, outcomes)
                if report.new + report.updated > before:
                    on_stored()
                done += len(batch)
                progress("collect.polling", done, len(waiting))
        return report

    def _poll(self, visit: HttpSession, feed: Feed) -> FeedSnapshot:
        source, workers = FeedAddress.of(feed), self._workers
        if feed.read_at is None:
            return FeedSnapshot.of(locate(workers, visit, source))
        got = download(visit, source, feed.kind, feed.etag, feed.last_modified)
        if not got.unchanged and _body_hash(got) != feed.body_hash:
            return FeedSnapshot.of(read(workers, source, feed.kind, got))
        etag, modified = got.etag or feed.etag, got.last_modified or feed.last_modified
        if _broke_off(got):
            etag = modified = ""
        return FeedSnapshot(
            source.moved_to(got.lasting_url), feed.kind, feed.title, etag, modified, feed.body_hash, None
        )


def record(
    session: Session, feed: Feed, outcome: FeedSnapshot | DaybriefError, report: PollResult, now: datetime
) -> None:
    if isinstance(outcome, DaybriefError):
        report.polled.add(feed.id)
        report.failures[feed.id] = outcome
        _record_failure(session, feed, outcome, now)
        return
    if feed.read_at is None and outcome.source.key != feed.key:
        # Its URL was a site's, or an old one. Nothing is stored yet, so it can join the feed it leads to.
        [target] = feeds.ensure(session, [outcome.source.new_feed()])
        if target.id != feed.id:
            subscriptions.move(session, feed, target, local_only=outcome.source.is_private)
            report.moved[feed.id], feed = target.id, target
    report.polled.add(feed.id)
    feed.url, feed.kind = outcome.source.url, outcome.kind
    feed.etag, feed.last_modified, feed.body_hash = outcome.etag, outcome.last_modified, outcome.body_hash
    if outcome.listed is not None:
        feed.title = _safe_title(outcome.title) or feed.title
        new, updated = store_items.store(session, feed, outcome.listed, now)
        report.new += new
        report.updated += updated
    poll_schedule.note_success(feed, now)


def _record_alone(
    session: Session, feed: Feed, outcome: FeedSnapshot | DaybriefError, report: PollResult
) -> None:
    """Items that cannot be stored must not fail the other feeds of their batch, at every poll."""
    if isinstance(outcome, FeedSnapshot) and outcome.listed is not None:
        try:
            with session.begin_nested():
                record(session, feed, outcome, report, utc_now())
            return
        except Exception as error:
            if explain_failure(error):
                raise
            outcome = unexpected(error)
    record(session, feed, outcome, report, utc_now())


def _record_failure(session: Session, feed: Feed, error: DaybriefError, now: datetime) -> None:
    was = feed.status
    poll_schedule.note_failure(feed, error, now)
    is_news = feed.status == Health.DISABLED or (feed.status == Health.ATTENTION and feed.read_at is not None)
    if feed.status != was and is_news:
        for subscription in subscriptions.of_feed(session, feed.id):
            notices.post(
                session,
                f"collect.now_{feed.status}",
                # Once for each spell of trouble, however the status wavers within it.
                once=f"{feed.id}:{feed.read_at}",
                chat_id=subscription.chat_id,
                name=subscription.name or feed.title,
                status=error.values["status"],
                id=feed.id,
            )


def _broke_off(got: Download) -> bool:
    """Whether an XML feed lacks its closing tag."""
    root = find_root(got.body[:_PROLOG_BYTES].decode("latin-1"))
    is_xml = root and root["feed"] and got.body.lstrip()[:1] != b"{"
    return bool(is_xml) and not _FEED_END.search(got.body[-_PROLOG_BYTES:])


def _body_hash(got: Download) -> str:
    """Of the items alone: many feeds stamp each response with the time it was built."""
    # A JSON Feed or a page may quote such tags, and its items lie outside them.
    root = find_root(got.body[:_PROLOG_BYTES].decode("latin-1"))
    first = root and root["feed"] and got.body.lstrip()[:1] != b"{" and _FIRST_ITEM.search(got.body)
    last = max(got.body.rfind(b"</item>"), got.body.rfind(b"</entry>"))
    items = got.body[first.start() : last] if first and last > first.start() else got.body
    return sha256(items).hexdigest()[:32]


def _safe_title(title: str) -> str:
    """Some feeds call themselves by their URL, secret and all."""
    return re.sub(r"https?://([^/\s@]*@)?([^/\s?]+)\S*", r"\2", title)[:_LONGEST_TITLE]
