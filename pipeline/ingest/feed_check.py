"""Looks at URLs before subscribing to them, so that a mistake is refused at once."""

from dataclasses import dataclass, field

from config.errors import DaybriefError
from pipeline.extract.process_pool import DocumentPool
from pipeline.http.client import HttpClient, HttpSession
from pipeline.http.download_pool import download_each
from pipeline.http.errors import Stopped, TransientError
from pipeline.ingest import poller
from pipeline.ingest.poll_result import PollResult
from pipeline.ingest.poller import FeedSnapshot
from pipeline.ingest.subscribe import Subscribed, add
from pipeline.priority import CommandPriority
from pipeline.progress import Progress, no_progress
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.locate import IsAList
from pipeline.sources.opml import ListedFeed
from pipeline.sources.web_source import WebSource
from storage.database import Database
from storage.queries.ingest import feeds
from storage.tables.chats import Chat
from storage.tables.feeds import FeedKind
from storage.tables.row import utc_now

_FEEDS_A_BATCH = 10


@dataclass
class FeedCheck:
    subscribed: Subscribed = field(default_factory=Subscribed)
    report: PollResult = field(default_factory=PollResult)
    listed: list[ListedFeed] = field(default_factory=list)  # From URLs that held a list.
    refused: list[tuple[FeedAddress, DaybriefError]] = field(default_factory=list)


class FeedChecker:
    def __init__(
        self, db: Database, web: HttpClient, workers: DocumentPool, priority: CommandPriority
    ) -> None:
        self._db = db
        self._web = web
        self._source = WebSource(workers)
        self._priority = priority

    def examine(self, chat: Chat, sources: list[FeedAddress], progress: Progress = no_progress) -> FeedCheck:
        """Subscribes to the feed behind each URL, and stores the items that were read on the way.

        A server that is only down for the moment is subscribed to as well.
        """
        result = FeedCheck()

        def look(visit: HttpSession, source: FeedAddress) -> FeedSnapshot:
            return FeedSnapshot.of(self._source.read(visit, source, FeedKind.FEED, None))

        done = 0
        progress("collect.polling", done, len(sources))
        for batch in download_each(
            self._web, self._priority, sources, lambda source: source.url, look, _FEEDS_A_BATCH
        ):
            for source, outcome in batch:
                if isinstance(outcome, IsAList):
                    result.listed += outcome.feeds
                elif isinstance(outcome, FeedSnapshot | TransientError):
                    address = outcome.reading.address if isinstance(outcome, FeedSnapshot) else source
                    self._keep(chat, address, outcome, result)
                else:
                    result.refused.append((source, outcome))
            done += len(batch)
            progress("collect.polling", done, len(sources))
        if self._web.stop.is_set():
            raise Stopped
        return result

    def _keep(
        self, chat: Chat, source: FeedAddress, outcome: FeedSnapshot | TransientError, result: FeedCheck
    ) -> None:
        with self._db.write() as session:
            subscribed = add(session, chat.id, [source])
            result.subscribed.added += subscribed.added
            result.subscribed.already += subscribed.already
            for feed in feeds.by_ids(session, subscribed.added + subscribed.already):
                poller.record(session, feed, outcome, result.report, utc_now())
