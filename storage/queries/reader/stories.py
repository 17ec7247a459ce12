"""Stories as one chat sees them: the shared clustering, with that chat's corrections laid over it."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, and_, case, func, or_
from sqlmodel import Session, col, select

from storage.queries.reader.visibility import ChatId, visible_to
from storage.tables.articles import Article
from storage.tables.stories import Placement, Story

# Under this confidence an article is folded into its story, but is not to be taken for old news.
DOUBTFUL = 0.5


def story_of(chat_id: ChatId) -> ColumnElement[Any]:
    """An article's story id."""
    return func.coalesce(_placement(chat_id), Article.story_id)


def confidence_of(chat_id: ChatId) -> ColumnElement[Any]:
    """How sure it is, from 0 to 1, that an article belongs to its story. The chat's own word is certain."""
    return case((is_placed(chat_id), 1.0), else_=col(Article.story_confidence))


def is_placed(chat_id: ChatId) -> ColumnElement[bool]:
    """Whether a split or merge of the chat's says where an article belongs."""
    return _placement(chat_id).is_not(None)


def in_stories(chat_id: int, story_ids: Collection[int]) -> ColumnElement[bool]:
    """Whether an article is in one of these stories, and is the chat's to see."""
    placed = select(Placement.article_id).where(Placement.chat_id == chat_id)
    clustered = and_(col(Article.story_id).in_(story_ids), col(Article.id).not_in(placed))
    corrected = col(Article.id).in_(placed.where(col(Placement.story_id).in_(story_ids)))
    # The ids are found first, or SQLite would walk through every article of the chat's feeds.
    found = select(Article.id).where(or_(clustered, corrected)).correlate(None)
    return and_(col(Article.id).in_(found), visible_to(chat_id))


def articles(session: Session, chat_id: int, story_id: int) -> Sequence[Article]:
    """Oldest first."""
    query = select(Article).where(in_stories(chat_id, [story_id]))
    return session.exec(query.order_by(col(Article.fresh_at), col(Article.id))).all()


def article_ids(session: Session, chat_id: int, story_id: int) -> Sequence[int]:
    return session.exec(
        select(Article.id).where(in_stories(chat_id, [story_id])).order_by(col(Article.id))
    ).all()


def holding(session: Session, chat_id: int, article_ids: Collection[int]) -> set[int]:
    """The stories of those of these articles that the chat can see."""
    query = select(story_of(chat_id)).select_from(Article).where(col(Article.id).in_(article_ids))
    return set(session.exec(query.where(visible_to(chat_id)))) - {None}


def current_id(session: Session, chat_id: int, story_id: int) -> int | None:
    """The id under which the chat now finds a story, following merges, if it has any of it."""
    seen = select(story_of(chat_id)).select_from(Article).order_by(col(Article.id)).limit(1)
    for candidate in (story_id, session.exec(select(Story.merged_into).where(Story.id == story_id)).first()):
        if candidate is None:
            continue
        for holds in (in_stories(chat_id, [candidate]), (col(Article.story_id) == candidate)):
            found: int | None = session.exec(seen.where(holds, visible_to(chat_id))).first()
            if found is not None:
                return found
    return None


def _placement(chat_id: ChatId) -> ColumnElement[Any]:
    query = select(Placement.story_id).where(Placement.chat_id == chat_id, Placement.article_id == Article.id)
    return query.correlate(Article).scalar_subquery()
