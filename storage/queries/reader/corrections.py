"""Each chat's splits and merges, and where they put its articles."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import delete
from sqlmodel import Session, col, select

from storage.database import insert_new
from storage.indexes.profiles import in_parts
from storage.queries.reader.visibility import visible_to
from storage.tables.articles import Article
from storage.tables.stories import Correction, Placement


def of_chat(session: Session, chat_id: int) -> Sequence[Correction]:
    """Oldest first."""
    query = select(Correction).where(Correction.chat_id == chat_id)
    return session.exec(query.order_by(col(Correction.id))).all()


def chats_correcting(session: Session, story_ids: Collection[int]) -> set[int]:
    """The chats that have placed an article of one of these shared stories."""
    query = select(Placement.chat_id, Article.story_id).join(Article).distinct()
    return {chat_id for chat_id, story_id in session.exec(query) if story_id in story_ids}


def members(session: Session, story_ids: Collection[int]) -> dict[int, int]:
    """Every article of these shared stories, with its story."""
    query = select(Article.id, Article.story_id)
    rows = (
        row
        for part in in_parts(story_ids)
        for row in session.exec(query.where(col(Article.story_id).in_(part)))
    )
    return {article_id: story_id for article_id, story_id in rows if story_id is not None}


def visible(session: Session, chat_id: int, article_ids: Collection[int]) -> set[int]:
    query = select(Article.id).where(visible_to(chat_id))
    return {
        found
        for part in in_parts(article_ids)
        for found in session.exec(query.where(col(Article.id).in_(part)))
    }


def place(session: Session, chat_id: int, among: Collection[int], placements: Mapping[int, int]) -> None:
    """Replaces the chat's placements of the articles `among`."""
    still_there: set[int] = set()
    for part in in_parts(among):
        ours = (col(Placement.chat_id) == chat_id) & col(Placement.article_id).in_(part)
        session.connection().execute(delete(Placement).where(ours))
        still_there.update(session.exec(select(Article.id).where(col(Article.id).in_(part))))
    rows = [
        {"chat_id": chat_id, "article_id": a, "story_id": placements[a]} for a in still_there & {*placements}
    ]
    insert_new(session, Placement, rows)
