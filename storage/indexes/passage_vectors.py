"""Keeps account of the passages that have vectors, and of the slots that they take in Chroma."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert
from sqlmodel import Session, col, select

from storage.tables.answers import PassageVector
from storage.tables.articles import Article, Stage
from storage.tables.feeds import Subscription


class Text(NamedTuple):
    id: int
    feed_id: int
    published: datetime
    content_hash: str
    title: str
    text: str


def waiting(session: Session, after_id: int) -> list[int]:
    """The articles with no vectors, newest first."""
    has_vector = select(PassageVector.slot).where(PassageVector.article_id == Article.id).exists()
    query = select(col(Article.id)).where(
        col(Article.id) > after_id, Article.stage == Stage.READY, ~has_vector
    )
    return list(session.exec(query.order_by(col(Article.id).desc())))


def outdated(session: Session, after_id: int) -> list[int]:
    """The slots of articles that have been deleted or changed."""
    is_current = select(Article.id).where(
        Article.id == PassageVector.article_id, Article.content_hash == PassageVector.content_hash
    )
    query = select(PassageVector.slot).where(PassageVector.article_id > after_id, ~is_current.exists())
    return list(session.exec(query))


def texts(session: Session, article_ids: Collection[int]) -> list[Text]:
    query = select(Article).where(col(Article.id).in_(article_ids))
    return [Text(a.id, a.feed_id, a.published, a.content_hash, a.title, a.text) for a in session.exec(query)]


def spare(session: Session, up_to_id: int) -> list[int]:
    """The slots that old articles hold beyond their opening, oldest first."""
    query = select(PassageVector.slot).where(PassageVector.article_id <= up_to_id, PassageVector.part > 0)
    return list(session.exec(query.order_by(col(PassageVector.article_id))))


def slots_made(session: Session) -> int:
    last = session.exec(select(func.max(PassageVector.slot))).one()
    return 0 if last is None else last + 1


def slots_held(session: Session) -> int:
    return session.exec(select(func.count()).select_from(PassageVector)).one()


def save(session: Session, rows: Sequence[dict[str, int | str]]) -> None:
    release(session, [int(row["slot"]) for row in rows])
    session.connection().execute(insert(PassageVector), rows)


def release(session: Session, slots: Collection[int]) -> None:
    session.connection().execute(delete(PassageVector).where(col(PassageVector.slot).in_(slots)))


def release_all(session: Session) -> None:
    session.connection().execute(delete(PassageVector))


def articles_in(session: Session, slots: Sequence[int], condition: ColumnElement[bool]) -> list[int]:
    """The articles of these slots that meet the condition, each once and in their order."""
    # With the condition in WHERE, SQLite would rather walk through all of a chat's articles.
    query = select(PassageVector.slot, col(Article.id), condition).where(col(PassageVector.slot).in_(slots))
    rows = session.exec(query.join(Article, col(Article.id) == PassageVector.article_id))
    owners = {slot: article_id for slot, article_id, is_met in rows if is_met}
    return list(dict.fromkeys(owners[slot] for slot in slots if slot in owners))


def followed_feeds(session: Session, chat_id: int) -> list[int]:
    return list(session.exec(select(Subscription.feed_id).where(Subscription.chat_id == chat_id)))


def collection_in_use(session: Session) -> str | None:
    return session.exec(select(PassageVector.collection).limit(1)).first()
