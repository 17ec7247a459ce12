"""Reads a page that someone sent, so that they can ask about it."""

from pipeline.http.client import HttpClient, Login
from pipeline.http.errors import FetchError
from pipeline.http.privacy.scrubbing import without_passwords
from pipeline.http.urls import clean_link, host_of
from pipeline.ingest.freshness import LONG_AGO
from pipeline.ingest.identity import identity_of
from pipeline.ingest.indexer import Indexer
from pipeline.ingest.page_reader import PageReader
from pipeline.ingest.versions import replace_text, text_fields
from pipeline.sources.feed_address import FeedAddress
from pipeline.stories.clusterer import Clusterer
from pipeline.text.hashing import digest
from storage.database import Database
from storage.queries.ingest import articles, feeds, subscriptions
from storage.tables.articles import Article, Extent
from storage.tables.chats import Chat
from storage.tables.feeds import Feed, FeedKind, Health
from storage.tables.row import utc_now


class LinkReader:
    def __init__(
        self, db: Database, web: HttpClient, pages: PageReader, indexer: Indexer, clusterer: Clusterer
    ) -> None:
        self._db = db
        self._web = web
        self._pages = pages
        self._indexer = indexer
        self._clusterer = clusterer

    def read_link(self, chat: Chat, url: str) -> Article:
        """The chat's own copy if it has the whole text. Otherwise the page is stored for this chat alone."""
        source = FeedAddress.typed(url)
        link = clean_link(source.url)
        with self._db.read() as session:
            copies = articles.seen_by(session, chat.id, identity_of(link), link)
        article = next((copy for copy in copies if copy.extent == Extent.FULL), None)
        if article is None:
            try:
                article = self._read(chat, source, link)
            except FetchError:
                if not (article := next((copy for copy in copies if copy.extent == Extent.EXCERPT), None)):
                    raise
        self._indexer.index_pending(ids=[article.id])
        self._clusterer.fold_pending(ids=[article.id])
        with self._db.read() as session:
            return session.get_one(Article, article.id)

    def _read(self, chat: Chat, source: FeedAddress, link: str) -> Article:
        host = host_of(link)
        with self._web.visit() as visit:
            page = self._pages.read_page(visit, link, Login(link, source.headers))
        # With no feed to say that a short post is whole, it is kept as an excerpt.
        if page.suspect not in (None, "short") or not page.text:
            raise FetchError(f"collect.suspect_{page.suspect or 'short'}")
        title, extent = page.title or host, Extent.EXCERPT if page.suspect else Extent.FULL
        key = digest("links", chat.id, host, source.is_private)
        links_feed = Feed(key=key, url=f"https://{host}/", title=host, kind=FeedKind.LINKS, status=Health.OK)
        with self._db.write() as session:
            [feed] = feeds.ensure(session, [links_feed])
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
