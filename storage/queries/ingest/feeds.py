"""Queries on feeds and their polling, and undoing what a clock that ran far ahead did to them."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlmodel import Session, col, select, update

from storage.database import insert_new
from storage.tables.articles import Article
from storage.tables.feeds import Feed, FeedKind, FeedMemory, Health, Subscription


def ensure(session: Session, wanted: Sequence[Feed]) -> list[Feed]:
    """The stored feed for each one, by key: made if it is new, or the one that it leads to."""
    insert_new(session, Feed, [feed.model_dump(exclude={"id"}) for feed in wanted])
    found = session.exec(select(Feed).where(col(Feed.key).in_([feed.key for feed in wanted])))
    by_key = {feed.key: feed for feed in found}
    stored = [by_key[feed.key] for feed in wanted]
    return [session.get_one(Feed, feed.leads_to_id) if feed.leads_to_id else feed for feed in stored]


def by_ids(session: Session, ids: Collection[int]) -> Sequence[Feed]:
    return session.exec(select(Feed).where(col(Feed.id).in_(ids)).order_by(col(Feed.id))).all()


def to_poll(
    session: Session, due_by: datetime | None = None, among: Collection[int] | None = None
) -> Sequence[int]:
    """The live feeds that some chat follows."""
    query = select(Feed.id).where(*_wanted(due_by))
    return session.exec(query if among is None else query.where(col(Feed.id).in_(among))).all()


def urls_to_poll(session: Session, due_by: datetime) -> Sequence[tuple[int, str]]:
    """Ids and URLs, longest overdue first."""
    return session.exec(
        select(Feed.id, Feed.url).where(*_wanted(due_by)).order_by(col(Feed.next_poll_at))
    ).all()


def memory(session: Session, feed_id: int) -> list[Any]:
    row = session.get(FeedMemory, feed_id)
    return row.entries if row else []


def remember(session: Session, feed_id: int, entries: list[Any]) -> None:
    session.merge(FeedMemory(feed_id=feed_id, entries=entries))


def _wanted(due_by: datetime | None) -> list[Any]:
    followed = col(Feed.id).in_(select(Subscription.feed_id))
    due = [Feed.next_poll_at <= due_by] if due_by else []
    return [followed, Feed.status != Health.DISABLED, Feed.kind != FeedKind.LINKS, *due]


# Further off than any poll or retry is ever planned.
_TOO_FAR = timedelta(days=2)


def ran_ahead(session: Session, now: datetime) -> bool:
    return (
        session.exec(select(Feed.id).where(Feed.next_poll_at > now + _TOO_FAR).limit(1)).first() is not None
    )


def pull_back(session: Session, now: datetime) -> None:
    """Only plans are moved. Were it the present time that is wrong, moving a record would age it by years."""
    afresh = {"next_poll_at": now, "problem": {}, "repeats": 0, "failing_since": None}
    stranded = col(Feed.next_poll_at) > now + _TOO_FAR
    # Long ago, so that new items are dated by what they claim and not by the last poll.
    session.exec(update(Feed).where(stranded, col(Feed.read_at) > now).values(read_at=now - 2 * _TOO_FAR))
    session.exec(update(Feed).where(stranded).values(afresh))
    waiting = col(Article.page_due_at) > now + _TOO_FAR
    session.exec(update(Article).where(waiting).values(page_due_at=now, page_problem={}))
