"""Queries on what each chat follows."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from storage.queries.reader import saved_reports
from storage.tables.feeds import Feed, FeedKind, Health, RemovedSubscription, Subscription

# What a chat has chosen for a feed: copied with it, and brought back when a removal is undone.
CHOICES = {"name", "weight", "starred", "tags", "max_age_days", "pages", "local_only"}
TROUBLE = (Health.FAILING, Health.ATTENTION, Health.DISABLED)


class Followed(NamedTuple):
    subscription: Subscription
    feed: Feed

    @property
    def name(self) -> str:
        """Safe to show to anyone: until a feed has been read, its title is its host."""
        return self.subscription.name or self.feed.title


def of_chat(session: Session, chat_id: int, feed_ids: Collection[int] | None = None) -> list[Followed]:
    query = select(Subscription, Feed).join(Feed, col(Feed.id) == Subscription.feed_id)
    query = query.where(Subscription.chat_id == chat_id, Feed.kind != FeedKind.LINKS)
    if feed_ids is not None:
        query = query.where(col(Feed.id).in_(feed_ids))
    return [Followed(*row) for row in session.exec(query.order_by(col(Subscription.id)))]


def troubled(session: Session, chat_id: int) -> list[Followed]:
    ids = session.exec(select(Feed.id).where(col(Feed.status).in_(TROUBLE))).all()
    return of_chat(session, chat_id, ids) if ids else []


def of_feed(session: Session, feed_id: int) -> Sequence[Subscription]:
    return session.exec(select(Subscription).where(Subscription.feed_id == feed_id)).all()


def removed(session: Session, chat_id: int) -> list[tuple[RemovedSubscription, Feed]]:
    """Latest first."""
    query = select(RemovedSubscription, Feed).join(Feed, col(Feed.id) == RemovedSubscription.feed_id)
    query = query.where(RemovedSubscription.chat_id == chat_id)
    return list(session.exec(query.order_by(col(RemovedSubscription.removed_at).desc())))


def add(session: Session, chat_id: int, choices_by_feed: dict[int, dict[str, Any]]) -> None:
    """What the chat had chosen for a feed that it once removed comes back with it."""
    earlier = {row.feed_id: row for row, _ in removed(session, chat_id)}
    for feed_id, choices in choices_by_feed.items():
        if row := earlier.get(feed_id):
            choices = row.choices | choices
            session.delete(row)
        session.add(Subscription(chat_id=chat_id, feed_id=feed_id, **choices))


def remove(session: Session, subscription: Subscription, now: datetime) -> None:
    saved_reports.copy_from_feed(session, subscription.chat_id, subscription.feed_id)
    choices = subscription.model_dump(include=CHOICES, warnings=False)
    session.merge(
        RemovedSubscription(
            chat_id=subscription.chat_id, feed_id=subscription.feed_id, choices=choices, removed_at=now
        )
    )
    session.delete(subscription)


def move(session: Session, old: Feed, new: Feed, *, local_only: bool) -> None:
    """Points everyone at the feed that `old` turned out to lead to."""
    old.leads_to_id = new.id
    there = {subscription.chat_id for subscription in of_feed(session, new.id)}
    for subscription in of_feed(session, old.id):
        if subscription.chat_id in there:
            session.delete(subscription)
        else:
            subscription.feed_id = new.id
            subscription.local_only |= local_only
