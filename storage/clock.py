"""Undoes what a clock that ran far ahead did to the feeds."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, select, update

from storage.tables.articles import Article
from storage.tables.feeds import Feed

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
