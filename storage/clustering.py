"""What indexing and clustering read and write. These rows cross all chats, and are never shown."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, insert, update
from sqlmodel import Session, col, select

from storage.tables.articles import Article, Stage
from storage.tables.row import utc_now
from storage.tables.stories import Story


def waiting(session: Session, stage: Stage, among: Collection[int] | None = None) -> Sequence[int]:
    query = select(Article.id).where(Article.stage == stage).order_by(col(Article.id))
    return session.exec(query if among is None else query.where(col(Article.id).in_(among))).all()


def texts(session: Session, article_ids: Collection[int]) -> Sequence[Any]:
    """Rows of id, content_hash, title, text and extent."""
    columns: list[Any] = [Article.id, Article.content_hash, Article.title, Article.text, Article.extent]
    return session.connection().execute(select(*columns).where(col(Article.id).in_(article_ids))).all()


def unchanged(session: Session, hashes: Mapping[int, str], stage: Stage) -> set[int]:
    """Of articles read earlier, those still at that stage with the same text."""
    query = select(Article.id, Article.content_hash).where(
        col(Article.id).in_(hashes), Article.stage == stage
    )
    return {
        article_id for article_id, content_hash in session.exec(query) if hashes[article_id] == content_hash
    }


def change(session: Session, changes: Sequence[Mapping[str, Any]]) -> None:
    """Each change has the key "article", an id, and the same columns as the others."""
    if changes:
        session.connection().execute(update(Article).where(col(Article.id) == bindparam("article")), changes)


def new_stories(session: Session, count: int) -> list[int]:
    if not count:
        return []
    made = session.connection().execute(
        insert(Story).returning(col(Story.id)), [{"created_at": utc_now()}] * count
    )
    return sorted(made.scalars())
