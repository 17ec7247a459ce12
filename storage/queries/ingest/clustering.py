"""What indexing and clustering read and write. These rows cross all chats, and are never shown."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Select, bindparam, func, insert, or_, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from storage.indexes.profiles import PROFILE_KEY, in_parts
from storage.tables.articles import Article, Extent, Stage
from storage.tables.row import utc_now
from storage.tables.stories import Story

_REPORT: list[Any] = [
    Article.id,
    PROFILE_KEY,
    Article.feed_id,
    Article.identity,
    Article.fresh_at,
    Article.story_id,
    Article.original_id,
    Article.form,
    Article.publisher,
]


def waiting(session: Session, stage: Stage, among: Collection[int] | None = None) -> list[int]:
    found = set(session.exec(select(Article.id).where(Article.stage == stage)))
    return sorted(found if among is None else found.intersection(among))


def characters(session: Session, article_ids: Collection[int]) -> int:
    return sum(row[0] for row in _with_ids(session, [func.length(Article.text)], article_ids))


def texts(session: Session, article_ids: Collection[int]) -> list[Any]:
    """Rows of id, key, title, text and extent."""
    columns: list[Any] = [Article.id, PROFILE_KEY, Article.title, Article.text, Article.extent]
    return _with_ids(session, columns, article_ids)


def reports(session: Session, article_ids: Collection[int]) -> list[Any]:
    """Rows of id, key, feed_id, identity, fresh_at, story_id, original_id, form and publisher."""
    return _with_ids(session, _REPORT, article_ids)


def open_reports(session: Session, since: datetime, ready_since: datetime | None = None) -> list[Any]:
    """The same, of the articles that are in a story and were news since then."""
    query: Any = Select(*_REPORT, col(Article.stage))
    # One condition alone, so that the database takes that column's index.
    recent = col(Article.ready_at) >= ready_since if ready_since else col(Article.fresh_at) >= since
    return _open(session.connection().execute(query.where(recent)), since)


def open_among(session: Session, article_ids: Collection[int], since: datetime) -> list[Any]:
    return _open(_with_ids(session, [*_REPORT, Article.stage], article_ids), since)


def members(session: Session, story_ids: Collection[int | None], since: datetime) -> set[int]:
    """The articles of these stories that were news since then."""
    query = select(Article.id, Article.fresh_at)
    parts = (query.where(col(Article.story_id).in_(part)) for part in in_parts(story_ids))
    return {article for part in parts for article, fresh_at in session.exec(part) if fresh_at >= since}


def same_texts(session: Session, keys: Collection[str]) -> list[Any]:
    """The same, of articles of any age that are in a story and have one of these texts, newest first."""
    query: Any = Select(*_REPORT).where(
        col(Article.extent) != Extent.SUSPECT, col(Article.story_id).is_not(None)
    )
    parts = (query.where(col(Article.content_hash).in_(part)) for part in in_parts(keys))
    return sorted(
        (row for part in parts for row in session.connection().execute(part)), key=lambda row: -row.id
    )


def unchanged(session: Session, keys: Mapping[int, str], stage: Stage) -> set[int]:
    """Of articles read earlier, with their profiles' keys, those still at that stage with the same text."""
    rows = _with_ids(session, [Article.id, PROFILE_KEY, Article.stage], keys)
    return {row.id for row in rows if (row.key, row.stage) == (keys[row.id], stage)}


def change(session: Session, changes: Sequence[Mapping[str, Any]]) -> None:
    """Each change has the key "article", an id, and the same columns as the others."""
    if changes:
        session.connection().execute(update(Article).where(col(Article.id) == bindparam("article")), changes)


def mark_ready(session: Session, article_ids: Collection[int]) -> None:
    """Notes the time for those that are about to get their first story."""
    statement = update(Article).where(col(Article.story_id).is_(None)).values(ready_at=utc_now())
    for part in in_parts(article_ids):
        session.connection().execute(statement.where(col(Article.id).in_(part)))


def share_confidence(session: Session, reprint_ids: Collection[int]) -> None:
    """A reprint is as sure of its story as its original is."""
    original = aliased(Article)
    theirs = select(original.story_confidence).where(original.id == Article.original_id).scalar_subquery()
    statement = update(Article).values(story_confidence=func.coalesce(theirs, 1.0))
    for part in in_parts(reprint_ids):
        session.connection().execute(statement.where(col(Article.id).in_(part)))


def new_stories(session: Session, count: int) -> list[int]:
    if not count:
        return []
    statement = insert(Story).returning(col(Story.id))
    return sorted(session.connection().execute(statement, [{"created_at": utc_now()}] * count).scalars())


def merge_stories(session: Session, old: int, new: int) -> None:
    """Moves what is left under the old id, and makes that id lead to the new one in a single step."""
    connection = session.connection()
    connection.execute(update(Article).where(col(Article.story_id) == old).values(story_id=new))
    leads_to_old = or_(col(Story.id) == old, col(Story.merged_into) == old)
    connection.execute(update(Story).where(leads_to_old).values(merged_into=new))


def _open(rows: Iterable[Any], since: datetime) -> list[Any]:
    """Each row comes with its stage last, and leaves without it."""
    return [row[:-1] for row in rows if row.stage == Stage.READY and row.fresh_at >= since]


def _with_ids(session: Session, columns: Sequence[Any], article_ids: Collection[int]) -> list[Any]:
    query: Any = Select(*columns).order_by(col(Article.id))
    parts = (query.where(col(Article.id).in_(part)) for part in in_parts(sorted(article_ids)))
    return [row for part in parts for row in session.connection().execute(part)]
