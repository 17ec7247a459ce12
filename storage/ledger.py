"""What each chat has received. Written only after delivery."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, String, and_, cast, exists, func, insert, or_
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, delete, select

from storage.database import insert_new
from storage.receipt import Occasion, Receipt
from storage.stories import story_of
from storage.tables.articles import Article, Extent
from storage.tables.briefings import LedgerRow, Received
from storage.visibility import visible_to

DETAILS_KEPT = timedelta(days=90)


def digests(identity: str, content_hash: str, extent: str, reprint_group: int) -> tuple[str, ...]:
    """All that an article is known by. Two posts may share a bare headline, so that names no text."""
    return (identity, str(reprint_group), *([content_hash] if extent == Extent.FULL else []))


def was_received(chat_id: int) -> ColumnElement[bool]:
    """Whether the chat has had an article, through any feed, or a reprint of it."""
    names = (col(Article.identity), cast(Article.original_id, String), col(Article.content_hash))
    return or_(*(exists().where(col(Received.chat_id) == chat_id, col(Received.digest) == n) for n in names))


def has_digest(session: Session, chat_id: int, digest: str) -> bool:
    return session.get(Received, (chat_id, digest)) is not None


def record(
    session: Session, chat_id: int, receipts: Sequence[Receipt], message_url: str, now: datetime
) -> None:
    delivery = {"chat_id": chat_id, "message_url": message_url, "sent_at": now}
    rows = [
        delivery
        | {"story_id": receipt.story_id, "role": receipt.role, "occasion": receipt.occasion}
        | {"article_id": copy.article_id, "identity": copy.identity, "version": copy.version}
        | {"quoted": copy.quoted, "told": "" if place else receipt.told}
        for receipt in receipts
        for place, copy in enumerate(receipt.copies)
    ]
    if rows:
        session.connection().execute(insert(LedgerRow), rows)
    known = {digest for receipt in receipts for copy in receipt.copies for digest in copy.digests}
    insert_new(session, Received, [{"chat_id": chat_id, "digest": digest} for digest in known])


def last_briefing_at(session: Session, chat_id: int) -> datetime | None:
    query = select(LedgerRow.sent_at).where(
        LedgerRow.chat_id == chat_id, LedgerRow.occasion == Occasion.BRIEFING
    )
    return session.exec(query.order_by(col(LedgerRow.sent_at).desc()).limit(1)).first()


class Sent(NamedTuple):
    """A ledger row, beside what has since become of its article."""

    sent_id: int
    sent_version: int
    quoted: bool
    role: str
    occasion: str
    told: str
    message_url: str
    sent_at: datetime
    story_id: int
    article_id: int | None  # None if the chat no longer has the article.
    version: int | None
    reprint_group: int | None


def sent_since(session: Session, chat_id: int, since: datetime) -> list[Sent]:
    """Oldest first. Articles are found by identity, since a feed that is added again brings new rows."""
    row, twin = LedgerRow, aliased(Article)
    # The ids are found first, or SQLite would try each of the chat's feeds for each row.
    same = col(Article.id).in_(select(twin.id).where(twin.identity == row.identity).correlate(row))
    then = (
        row.article_id,
        row.version,
        row.quoted,
        row.role,
        row.occasion,
        row.told,
        row.message_url,
        row.sent_at,
    )
    now = (func.coalesce(story_of(chat_id), row.story_id), Article.id, Article.version, Article.original_id)
    columns: tuple[Any, ...] = (*then, *now)
    query: Select[Any] = (
        Select(*columns)
        .select_from(row)
        .outerjoin(Article, and_(same, visible_to(chat_id)))
        .where(col(row.chat_id) == chat_id, col(row.sent_at) >= since)
        .order_by(col(row.id))
    )
    return list(map(Sent._make, session.connection().execute(query)))


def rows_of(session: Session, chat_id: int, identity: str) -> Sequence[LedgerRow]:
    query = select(LedgerRow).where(LedgerRow.chat_id == chat_id, LedgerRow.identity == identity)
    return session.exec(query.order_by(col(LedgerRow.id))).all()


def prune(session: Session, now: datetime, open_days: int) -> int:
    """Forgets the details of old deliveries, and returns how many. The digests stay."""
    before = now - max(DETAILS_KEPT, timedelta(days=open_days))
    return session.exec(delete(LedgerRow).where(col(LedgerRow.sent_at) < before)).rowcount
