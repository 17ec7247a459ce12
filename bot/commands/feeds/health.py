"""Words for how a feed is doing."""

from datetime import datetime

from bot.commands.request import Request
from bot.messages.message import Line, Span
from config.errors import DaybriefError
from pipeline.ingest.poll_schedule import success_rate
from storage.queries.ingest.subscriptions import Followed
from storage.tables.feeds import Feed

_FAILURES_IN_A_CHAT = 10


def state(request: Request, feed: Feed) -> str:
    words, rate = request.say(f"feeds.state_{feed.status}"), success_rate(feed)
    return (
        words if rate is None else request.say("feeds.state_and_rate", state=words, percent=int(rate * 100))
    )


def span_of_time(request: Request, seconds: float) -> str:
    for unit, size, below in (("minutes", 60, 90), ("hours", 3600, 48)):
        if seconds < size * below:
            return request.say(f"feeds.{unit}", count=max(1, round(seconds / size)))
    return request.say("feeds.days", count=round(seconds / 86400))


def ago(request: Request, moment: datetime) -> str:
    return request.say("feeds.ago", time=span_of_time(request, (request.now - moment).total_seconds()))


def failure_lines(request: Request, feeds: list[Followed], failures: dict[int, DaybriefError]) -> list[Line]:
    language = request.chat.language
    lines = [
        request.say("feeds.failed", name=one.name, reason=failures[one.feed.id].text(language))
        for one in feeds
        if one.feed.id in failures
    ]
    if not request.command_line and len(lines) > _FAILURES_IN_A_CHAT:
        lines[_FAILURES_IN_A_CHAT:] = [
            request.say("feeds.more_failed", count=len(lines) - _FAILURES_IN_A_CHAT)
        ]
    return [[Span(line)] for line in lines]
