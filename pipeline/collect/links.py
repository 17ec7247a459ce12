"""Reads a page that someone sent, so that they can ask about it."""

from pipeline.collect import pages
from pipeline.collect.failures import FetchError
from pipeline.collect.freshness import LONG_AGO
from pipeline.collect.identity import digest, identity_of
from pipeline.collect.scrubbing import without_passwords
from pipeline.collect.sources import Source
from pipeline.collect.texts import replace_text, text_fields
from pipeline.collect.urls import clean_link, host_of
from pipeline.collect.web import Login, Web
from pipeline.newsroom import Newsroom
from pipeline.stories.folding import fold_pending
from pipeline.stories.indexing import index_pending
from storage import articles, feeds, subscriptions
from storage.tables.articles import Article, Extent
from storage.tables.chats import Chat
from storage.tables.feeds import Feed, FeedKind, Health
from storage.tables.row import utc_now


def read_link(room: Newsroom, chat: Chat, url: str) -> Article:
    """The chat's own copy if it has the whole text. Otherwise the page is stored for this chat alone."""
    source = Source.typed(url)
    link = clean_link(source.url)
    with room.db.read() as session:
        copies = articles.seen_by(session, chat.id, identity_of(link), link)
    article = next((copy for copy in copies if copy.extent == Extent.FULL), None)
    if article is None:
        try:
            article = _read(room, chat, source, link)
        except FetchError:
            if not (article := next((copy for copy in copies if copy.extent == Extent.EXCERPT), None)):
                raise
    index_pending(room, ids=[article.id])
    fold_pending(room, ids=[article.id])
    with room.db.read() as session:
        return session.get_one(Article, article.id)


def _read(room: Newsroom, chat: Chat, source: Source, link: str) -> Article:
    host = host_of(link)
    with room.part(Web).visit() as visit:
        page = pages.read_page(room, visit, link, Login(link, source.headers))
    # With no feed to say that a short post is whole, it is kept as an excerpt.
    if page.suspect not in (None, "short") or not page.text:
        raise FetchError(f"collect.suspect_{page.suspect or 'short'}")
    title, extent = page.title or host, Extent.EXCERPT if page.suspect else Extent.FULL
    key = digest("links", chat.id, host, source.is_private)
    shelf = Feed(key=key, url=f"https://{host}/", title=host, kind=FeedKind.LINKS, status=Health.OK)
    with room.db.write() as session:
        [feed] = feeds.ensure(session, [shelf])
        if not subscriptions.of_feed(session, feed.id):
            subscriptions.add(session, chat.id, {feed.id: {"local_only": source.is_private}})
        if stored := articles.by_identity(session, feed.id, [identity_of(link)]):
            replace_text(stored[0], title, page.text, extent)
            return stored[0]
        article = Article(
            feed_id=feed.id,
            identity=identity_of(link),
            url=link if chat.private else without_passwords(link),
            extent=extent,
            from_page=True,
            fresh_at=utc_now() - LONG_AGO,  # The sender has seen it, so it is no news.
            **text_fields(title, page.text),
        )
        session.add(article)
    return article
