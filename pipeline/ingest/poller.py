"""Polls feeds, and records what came of each poll."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from config.errors import DaybriefError
from pipeline.http.client import HttpClient
from pipeline.http.download_pool import download_each, unexpected
from pipeline.http.errors import AskedToWait, pause_left
from pipeline.http.urls import host_of
from pipeline.ingest import poll_schedule, store_items
from pipeline.ingest.in_flight import InFlight
from pipeline.ingest.poll_result import PollResult
from pipeline.priority import CommandPriority
from pipeline.progress import Progress, no_progress
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.source import Cursor, Reading, Source, Visit
from storage.database import Database, explain_failure
from storage.queries.ingest import feeds, subscriptions
from storage.queries.messaging import notices
from storage.tables.feeds import Feed, FeedKind, Health
from storage.tables.row import utc_now

_FEEDS_A_BATCH = 20
_LONGEST_TITLE = 100


@dataclass(frozen=True)
class FeedSnapshot:
    """A reading, ready to be stored."""

    reading: Reading
    listed: list[store_items.Listed] | None  # None if the items are as they were.

    @classmethod
    def of(cls, reading: Reading) -> "FeedSnapshot":
        items = reading.items
        return cls(reading, None if items is None else store_items.prepare(items, reading.address.url))


class Poller:
    def __init__(
        self,
        db: Database,
        web: HttpClient,
        sources: Mapping[FeedKind, Source],
        in_flight: InFlight,
        priority: CommandPriority,
    ) -> None:
        self._db = db
        self._web = web
        self._sources = sources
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

    def _poll(self, visit: Visit, feed: Feed) -> FeedSnapshot:
        source = self._sources[feed.kind]
        return FeedSnapshot.of(source.read(visit, FeedAddress.of(feed), feed.kind, Cursor.of(feed)))


def record(
    session: Session, feed: Feed, outcome: FeedSnapshot | DaybriefError, report: PollResult, now: datetime
) -> None:
    if isinstance(outcome, DaybriefError):
        report.polled.add(feed.id)
        report.failures[feed.id] = outcome
        _record_failure(session, feed, outcome, now)
        return
    reading = outcome.reading
    if feed.read_at is None and reading.address.key != feed.key:
        # Its URL was a site's, or an old one. Nothing is stored yet, so it can join the feed it leads to.
        [target] = feeds.ensure(session, [reading.address.new_feed()])
        if target.id != feed.id:
            subscriptions.move(session, feed, target, local_only=reading.address.is_private)
            report.moved[feed.id], feed = target.id, target
    report.polled.add(feed.id)
    feed.url, feed.kind = reading.address.url, reading.kind
    reading.cursor.save(feed)
    if outcome.listed is not None:
        feed.title = _safe_title(reading.title) or feed.title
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
                "mail.now_attention" if feed.kind == FeedKind.MAIL else f"collect.now_{feed.status}",
                # Once for each spell of trouble, however the status wavers within it.
                once=f"{feed.id}:{feed.read_at}",
                chat_id=subscription.chat_id,
                name=subscription.name or feed.title,
                status=error.values["status"],
                id=feed.id,
            )


def _safe_title(title: str) -> str:
    """Some feeds call themselves by their URL, secret and all."""
    return re.sub(r"https?://([^/\s@]*@)?([^/\s?]+)\S*", r"\2", title)[:_LONGEST_TITLE]
