"""The terminal's `articles`."""

from zoneinfo import ZoneInfo

from bot.commands.request import Request
from bot.messages.message import Block, Message, Span
from storage.queries.ingest import articles


def stored_articles(request: Request) -> Message:
    zone, data, lines = ZoneInfo(request.chat.zone), [], []
    with request.app.db.read() as session:
        for article in articles.of_chat(session, request.chat.id, request.number("limit")):
            fields = {name: getattr(article, name) for name in ("url", "title", "text", "extent", "version")}
            fields["junk"] = bool(article.junk)
            data.append(fields | {"published": article.published.isoformat(), "updated": article.version > 1})
            mark = request.say("feeds.updated_mark") if article.version > 1 else ""
            day = f"{article.published.astimezone(zone):%Y-%m-%d %H:%M}  "
            lines.append([Span(day), Span(article.title + mark, article.url)])
    return Message([Block(lines or [[Span(request.say("feeds.no_articles"))]])], data=data)
