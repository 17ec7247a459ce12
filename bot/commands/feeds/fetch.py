"""The terminal's `fetch`."""

from bot.commands.feeds.health import failure_lines
from bot.commands.feeds.lookup import followed
from bot.commands.request import Request
from bot.messages.message import Block, Message, Span
from pipeline.http.privacy.private_urls import shown_url


def fetch_now(request: Request) -> Message:
    request.app.upkeep.run(request.progress)  # For those who fetch from cron, and run no service.
    report = request.app.ingester.fetch(None, request.progress)
    feeds = followed(request)
    counts = {"new": report.new, "updated": report.updated, "failed": len(report.failures)}
    total = len(report.polled | set(report.failures))
    summary = (
        request.say("feeds.fetched", count=total, **counts)
        if total or feeds
        else request.say("feeds.none_yet")
    )
    failures = [
        {"url": shown_url(feed.url, in_private=request.private), "reason": str(report.failures[feed.id])}
        for _, feed in feeds
        if feed.id in report.failures
    ]
    lines = [[Span(summary)], *failure_lines(request, feeds, report.failures)]
    return Message([Block(lines)], data={"feeds": total, **counts, "failures": failures})
