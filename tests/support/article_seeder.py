"""Stores articles as intake would, with no web in between, and takes them into stories."""

import hashlib
from datetime import UTC, datetime, timedelta

from sqlmodel import select

from pipeline.text.language import language_of
from storage.queries.reader import stories
from storage.tables.articles import Article, Extent, Stage
from storage.tables.chats import Chat
from storage.tables.feeds import Feed, Subscription


def digest(*parts):
    return hashlib.sha1(repr(parts).encode()).hexdigest()


class ArticleSeeder:
    def __init__(self, app):
        self.app = app
        self._feeds = {}
        self._filed = 0

    def file(self, outlet, title, text="", **columns):
        return self.file_all([(outlet, title, text)], **columns)[0]

    def file_all(self, posts, days_ago=0.0, **columns):
        when = datetime.now(UTC) - timedelta(days=days_ago)
        with self.app.db.write() as session:
            rows = []
            for outlet, title, text in posts:
                self._filed += 1
                usual = {
                    "identity": digest(self._filed),
                    "url": f"https://news.example/{self._filed}",
                    "extent": Extent.FULL if text else Extent.HEADLINE,
                    "content_hash": digest(title, text),
                    "language": language_of(f"{title} {text[:400]}"),
                    "feed_id": self._feed(session, outlet),
                }
                rows.append(Article(title=title, text=text, published=when, fresh_at=when, **usual | columns))
            session.add_all(rows)
        return [row.id for row in rows]

    def revise(self, article_id, title, text):
        with self.app.db.write() as session:
            article = session.get_one(Article, article_id)
            article.sqlmodel_update({"title": title, "text": text, "content_hash": digest(title, text)})
            article.stage = Stage.TEXT

    def chat(self, *outlets):
        with self.app.db.write() as session:
            self._filed += 1
            session.add(chat := Chat(platform="telegram", address=str(self._filed)))
            session.flush()
            session.add_all([Subscription(chat_id=chat.id, feed_id=self._feed(session, o)) for o in outlets])
        return chat.id

    def fold(self):
        self.app.indexer.index_pending()
        self.app.clusterer.fold_pending()

    def article(self, article_id):
        with self.app.db.read() as session:
            return session.get_one(Article, article_id)

    def stories(self, chat_id=0):
        """Each article's story id, with a chat's corrections if one is named."""
        with self.app.db.read() as session:
            return dict(session.exec(select(Article.id, stories.story_of(chat_id))).all())

    def groups(self, chat_id=0):
        found = self.stories(chat_id)
        return sorted(sorted(a for a in found if found[a] == story) for story in set(found.values()))

    def _feed(self, session, outlet):
        if outlet not in self._feeds:
            session.add(
                feed := Feed(key=digest(outlet), url=f"https://{digest(outlet)}.example", title=outlet)
            )
            session.flush()
            self._feeds[outlet] = feed.id
        return self._feeds[outlet]
