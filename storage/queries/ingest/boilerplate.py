"""What each feed is known to repeat, and the texts that it is learnt from."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from storage.tables.articles import Article
from storage.tables.feeds import FeedBoilerplate


def keys(session: Session, feed_id: int) -> list[str]:
    row = session.get(FeedBoilerplate, feed_id)
    return row.pieces if row else []


def remember(session: Session, feed_id: int, pieces: list[str]) -> None:
    session.merge(FeedBoilerplate(feed_id=feed_id, pieces=pieces))


def latest_texts(session: Session, feed_id: int, most: int) -> Sequence[tuple[str, str]]:
    query = select(Article.title, Article.text).where(Article.feed_id == feed_id)
    return session.exec(query.order_by(col(Article.fresh_at).desc()).limit(most)).all()


def latest_articles(session: Session, feed_id: int, most: int) -> Sequence[Article]:
    query = select(Article).where(Article.feed_id == feed_id)
    return session.exec(query.order_by(col(Article.fresh_at).desc()).limit(most)).all()
