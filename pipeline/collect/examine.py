"""Looks at URLs before subscribing to them, so that a mistake is refused at once."""

from dataclasses import dataclass, field

from config.errors import DaybriefError
from pipeline.collect import polling
from pipeline.collect.failures import Passing, Stopped
from pipeline.collect.lanes import in_lanes
from pipeline.collect.lists import ListedFeed
from pipeline.collect.locate import IsAList, locate
from pipeline.collect.polling import Reading
from pipeline.collect.report import Report
from pipeline.collect.sources import Source
from pipeline.collect.subscribe import Subscribed, add
from pipeline.collect.web import Visit
from pipeline.collect.workers import Workers
from pipeline.newsroom import Newsroom, Progress, no_progress
from storage import feeds
from storage.tables.chats import Chat
from storage.tables.row import utc_now

_FEEDS_A_BATCH = 10


@dataclass
class Examined:
    subscribed: Subscribed = field(default_factory=Subscribed)
    report: Report = field(default_factory=Report)
    listed: list[ListedFeed] = field(default_factory=list)  # From URLs that held a list.
    refused: list[tuple[Source, DaybriefError]] = field(default_factory=list)


def examine(room: Newsroom, chat: Chat, sources: list[Source], progress: Progress = no_progress) -> Examined:
    """Subscribes to the feed behind each URL, and stores the items that were read on the way.

    A server that is only down for the moment is subscribed to as well.
    """
    result = Examined()

    def look(visit: Visit, source: Source) -> Reading:
        return Reading.of(locate(room.part(Workers), visit, source))

    done = 0
    progress("collect.polling", done, len(sources))
    for batch in in_lanes(room, sources, lambda source: source.url, look, _FEEDS_A_BATCH):
        for source, outcome in batch:
            if isinstance(outcome, IsAList):
                result.listed += outcome.feeds
            elif isinstance(outcome, Reading | Passing):
                _keep(room, chat, outcome.source if isinstance(outcome, Reading) else source, outcome, result)
            else:
                result.refused.append((source, outcome))
        done += len(batch)
        progress("collect.polling", done, len(sources))
    if room.stopping.is_set():
        raise Stopped
    return result


def _keep(room: Newsroom, chat: Chat, source: Source, outcome: Reading | Passing, result: Examined) -> None:
    with room.db.write() as session:
        subscribed = add(session, chat.id, [source])
        result.subscribed.added += subscribed.added
        result.subscribed.already += subscribed.already
        for feed in feeds.by_ids(session, subscribed.added + subscribed.already):
            polling.record(session, feed, outcome, result.report, utc_now())
