"""Counts across all chats, for metrics and `doctor`. They name no chat, feed or article."""

from datetime import datetime
from typing import Any

from sqlmodel import Session, col, func, select

from storage.tables.articles import Article
from storage.tables.chats import Chat
from storage.tables.feeds import Feed, FeedKind, Subscription
from storage.tables.messages import Outgoing
from storage.tables.models import ModelUse


def articles_by_stage(session: Session) -> dict[str, int]:
    return _tally(session, Article.stage)


def feeds_by_health(session: Session) -> dict[str, int]:
    followed = col(Feed.id).in_(select(Subscription.feed_id))
    return _tally(session, Feed.status, followed, Feed.kind != FeedKind.LINKS)


def chats_by_standing(session: Session) -> dict[str, int]:
    return _tally(session, Chat.standing)


def messages_by_progress(session: Session) -> dict[str, int]:
    return _tally(session, Outgoing.progress)


def dollars_spent(session: Session) -> float:
    return float(session.exec(select(func.sum(ModelUse.micro_usd))).one() or 0) / 1e6


def last_stored_at(session: Session) -> datetime | None:
    return session.exec(select(Article.seen_at).order_by(col(Article.id).desc()).limit(1)).first()


def _tally(session: Session, by: Any, *conditions: Any) -> dict[str, int]:
    return dict(session.exec(select(by, func.count()).where(*conditions).group_by(by)).all())
