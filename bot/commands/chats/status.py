"""/status."""

from datetime import timedelta
from importlib.metadata import version

from bot.commands.chats.settings import next_briefing_line
from bot.commands.request import Request
from bot.commands.spec import Role
from bot.messages.message import Message, paragraph
from pipeline.llm.status import status_lines
from storage.queries.ingest import articles, subscriptions
from storage.queries.messaging import chats, messages
from storage.tables.chats import Standing


def status(request: Request) -> Message:
    with request.app.db.read() as session:
        feed_ids = [followed.feed.id for followed in subscriptions.of_chat(session, request.chat.id)]
        data = {
            "feeds": len(feed_ids),
            "troubled_feeds": len(subscriptions.troubled(session, request.chat.id)),
            "articles": articles.count(session, feed_ids),
            "articles_today": articles.count(session, feed_ids, request.now - timedelta(days=1)),
        }
    lines = [
        request.say("chats.status_feeds", count=data["feeds"], troubled=data["troubled_feeds"]),
        request.say("chats.status_articles", count=data["articles"], today=data["articles_today"]),
        next_briefing_line(request),
    ]
    service = _service_lines(request) if request.role is Role.OWNER and request.private else []
    blocks = [paragraph("\n".join(part)) for part in (lines, service) if part]
    return Message(blocks, data=data | {"service": service})


def _service_lines(request: Request) -> list[str]:
    with request.app.db.read() as session:
        counts = {
            "chats": len(chats.every(session, Standing.ACTIVE)),
            "unsent": messages.count_unsent(session),
        }
    connected = ", ".join(name.title() for name in request.connected.platforms)
    platforms = connected or request.say("chats.status_none")
    line = request.say("chats.status_service", version=version("daybrief"), platforms=platforms, **counts)
    return [line, *status_lines(request.app.db, request.app.settings, request.chat.language)]
