"""Deletes what has outlived its use. The ledger's digests and each feed's memory stay, so nothing repeats."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, SQLModel, col, delete, func, or_, select, update

from storage.indexes import fulltext
from storage.queries.reader.marks import in_saved_story
from storage.tables.articles import Article, ArticleVersion
from storage.tables.briefings import LedgerRow, SavedStory
from storage.tables.chats import Dialogue, Invite
from storage.tables.feeds import Feed, FeedKind, FeedMemory, RemovedSubscription, Subscription
from storage.tables.messages import Arrival, Notice, Outgoing, Progress
from storage.tables.models import ModelReply
from storage.tables.stories import Correction, Placement, Story

# Longer than any platform redelivers a message, or anyone is waited for.
PASSING = timedelta(days=7)


def is_old(session: Session, before: datetime, now: datetime) -> ColumnElement[bool]:
    """By when they were stored or last changed, so that a feed's back catalogue gets its full term."""
    old = (func.coalesce(Article.updated_at, Article.seen_at) < before) & ~in_saved_story()
    # One that came after an article still within the term only looks old: the clock was behind.
    within = select(Article.id).where(col(Article.seen_at).between(before, now))
    first = session.exec(within.order_by(col(Article.id)).limit(1)).first()
    return old & (col(Article.id) < first) if first else old


def article_ids(session: Session, condition: ColumnElement[bool]) -> Sequence[int]:
    return session.exec(select(Article.id).where(condition)).all()


def delete_articles(session: Session, ids: Collection[int], only_if: ColumnElement[bool]) -> int:
    query = delete(Article).where(col(Article.id).in_(ids), only_if).returning(col(Article.id))
    gone = session.connection().execute(query).scalars().all()
    fulltext.remove(session, gone)
    return len(gone)


def _abandoned_feed() -> ColumnElement[bool]:
    """No chat follows it or can undo its removal. A site's URL that leads to a feed goes with that feed."""
    wanted = select(Subscription.feed_id).union(select(RemovedSubscription.feed_id))
    return col(Feed.id).not_in(wanted) & col(Feed.leads_to_id).is_(None)


def is_abandoned() -> ColumnElement[bool]:
    """Whether no chat has an article's feed any more. Then only a save of that very article keeps it."""
    is_saved = select(SavedStory.id).where(SavedStory.article_id == Article.id).exists()
    return col(Article.feed_id).in_(select(Feed.id).where(_abandoned_feed())) & ~is_saved


def delete_passing(session: Session, now: datetime) -> None:
    """What nobody could miss, and so goes whatever the retention."""
    _delete(session, Arrival, Arrival.payload == "", Arrival.received_at < now - PASSING)
    _delete(session, Dialogue, Dialogue.asked_at < now - PASSING)
    _delete(session, Invite, Invite.expires_at < now)
    _delete(session, ModelReply, ModelReply.expires_at < now)


def delete_records(session: Session, before: datetime) -> None:
    is_over = col(Outgoing.progress).in_([Progress.SENT, Progress.DROPPED])
    _delete(session, Outgoing, is_over, Outgoing.created_at < before)
    _delete(session, LedgerRow, LedgerRow.sent_at < before)
    _delete(session, Notice, Notice.told, Notice.created_at < before)
    _delete(session, ArticleVersion, ArticleVersion.replaced_at < before)
    _delete(session, RemovedSubscription, RemovedSubscription.removed_at < before)


def delete_orphans(session: Session) -> None:
    """What only deleted articles gave a meaning to."""
    is_empty = ~select(Article.id).where(Article.feed_id == Feed.id).exists()
    _delete(session, Feed, or_(_abandoned_feed(), col(Feed.kind) == FeedKind.LINKS), is_empty)
    # One that stays for a saved article must be read afresh, should anyone follow it again.
    _delete(session, FeedMemory, col(FeedMemory.feed_id).in_(select(Feed.id).where(_abandoned_feed())))
    session.exec(update(Feed).where(_abandoned_feed()).values(etag="", last_modified="", body_hash=""))
    for correction in session.exec(select(Correction)).all():
        if not session.exec(select(Article.id).where(col(Article.id).in_(correction.moved)).limit(1)).first():
            session.delete(correction)
    clustered = select(Article.story_id).where(col(Article.story_id).is_not(None))
    live = clustered.union(select(Placement.story_id), select(Correction.story_id))
    leads_nowhere = func.coalesce(Story.merged_into, Story.id).not_in(live)
    _delete(session, Story, col(Story.id).not_in(live), leads_nowhere)


def _delete(session: Session, table: type[SQLModel], *conditions: Any) -> None:
    session.connection().execute(delete(table).where(*conditions))
