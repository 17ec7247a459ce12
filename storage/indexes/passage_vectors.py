"""Keeps account of the passages that have vectors: those of the newest articles."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, or_
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from storage.tables.answers import PassageVector
from storage.tables.articles import Article, Stage


def waiting(session: Session, collection: str, newest: int) -> list[int]:
    """One article for each text that has no vectors yet, newest first."""
    done = select(PassageVector.content_hash).where(PassageVector.collection == collection)
    query = select(Article.content_hash, col(Article.id)).where(
        col(Article.id).in_(_newest(newest)), col(Article.content_hash).not_in(done)
    )
    return list(dict(session.exec(query.order_by(col(Article.fresh_at).desc())).all()).values())


def texts(session: Session, article_ids: Collection[int]) -> Sequence[tuple[str, str, str]]:
    query = select(Article.content_hash, Article.title, Article.text)
    return session.exec(query.where(col(Article.id).in_(article_ids))).all()


def release_old(session: Session, collection: str, newest: int) -> set[int]:
    """Forgets the passages of every other text, and returns the slots still taken."""
    kept = select(Article.content_hash).where(col(Article.id).in_(_newest(newest)))
    old = or_(col(PassageVector.collection) != collection, col(PassageVector.content_hash).not_in(kept))
    session.connection().execute(delete(PassageVector).where(old))
    return set(session.exec(select(PassageVector.slot)))


def in_slots(session: Session, slots: Collection[int]) -> dict[int, PassageVector]:
    return {
        row.slot: row for row in session.exec(select(PassageVector).where(col(PassageVector.slot).in_(slots)))
    }


def collection_in_use(session: Session) -> str | None:
    return session.exec(select(PassageVector.collection).limit(1)).first()


def _newest(count: int) -> SelectOfScalar[int]:
    query = select(col(Article.id)).where(Article.stage == Stage.READY).correlate(None)
    return query.order_by(col(Article.fresh_at).desc(), col(Article.id)).limit(count)
