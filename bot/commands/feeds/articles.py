"""The terminal's `articles`."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from bot.commands.request import Request
from bot.commands.results import article_result
from bot.messages.message import Block, Message, Span
from config.errors import DaybriefError
from pipeline.http.urls import clean_link, typed_url
from pipeline.ingest.identity import identity_of
from storage.queries.ingest import articles
from storage.tables.articles import Article


def stored_articles(request: Request) -> Message:
    zone, data, lines = ZoneInfo(request.chat.zone), [], []
    named = stored_copies(request, url) if (url := request.option("url")) else ()
    with request.app.db.read() as session:
        for article in named or articles.of_chat(session, request.chat.id, request.number("limit")):
            data.append(article_result(article))
            mark = request.say("feeds.updated_mark") if article.version > 1 else ""
            day = f"{article.published.astimezone(zone):%Y-%m-%d %H:%M}  "
            lines.append([Span(day), Span(article.title + mark, article.url)])
    return Message([Block(lines or [[Span(request.say("feeds.no_articles"))]])], data=data)


def stored_copies(request: Request, typed: str) -> Sequence[Article]:
    """The chat's own copies of the article at a link, which may be a citation's. There is at least one."""
    url = clean_link(typed_url(typed.partition(":~:")[0].removesuffix("#")))
    with request.app.db.read() as session:
        copies = articles.seen_by(session, request.chat.id, identity_of(url), url)
    if not copies:
        raise DaybriefError("channels.not_stored")
    return copies
