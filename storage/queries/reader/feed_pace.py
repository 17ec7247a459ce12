"""How much each of a chat's feeds posts."""

from datetime import datetime, timedelta

from sqlalchemy import func
from sqlmodel import Session, col, select

from storage.tables.articles import Article
from storage.tables.feeds import Subscription

_DAY, _SPAN = timedelta(days=1), timedelta(days=14)


def posts_a_day(session: Session, chat_id: int, now: datetime) -> dict[int, float]:
    """By feed, over two weeks, or over as much of them as its articles reach back."""
    own = Article.feed_id == Subscription.feed_id
    count = select(func.count()).where(own, col(Article.fresh_at) >= now - _SPAN).scalar_subquery()
    first = select(func.min(Article.fresh_at)).where(own).scalar_subquery()
    found = session.exec(select(Subscription.feed_id, count, first).where(Subscription.chat_id == chat_id))
    return {feed: posts / (min(max(now - at, _DAY), _SPAN) / _DAY) for feed, posts, at in found if at}
