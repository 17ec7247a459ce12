"""Finds and rewrites what was stored from a feed before its secrets were kept out."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from sqlalchemy import JSON, ColumnElement, String, Table, TypeDecorator, cast, or_
from sqlmodel import Session, SQLModel, col, select

from storage.tables.articles import Article, ArticleVersion
from storage.tables.briefings import SavedReport
from storage.tables.feeds import Feed, RemovedSubscription, Subscription


def unscrubbed(session: Session) -> Sequence[int]:
    return session.exec(select(Feed.id).where(~col(Feed.scrubbed))).all()


def articles(session: Session, feed_id: int) -> Sequence[Article]:
    return session.exec(select(Article).where(Article.feed_id == feed_id)).all()


def versions(session: Session, feed_id: int) -> Sequence[ArticleVersion]:
    return session.exec(select(ArticleVersion).join(Article).where(Article.feed_id == feed_id)).all()


def followers(session: Session, feed_id: int) -> tuple[Sequence[Subscription], Sequence[RemovedSubscription]]:
    return (
        session.exec(select(Subscription).where(Subscription.feed_id == feed_id)).all(),
        session.exec(select(RemovedSubscription).where(RemovedSubscription.feed_id == feed_id)).all(),
    )


def savers(session: Session, feed_id: int) -> set[int]:
    """The chats that keep a saved report from it, perhaps long after they removed it."""
    return set(session.exec(select(SavedReport.chat_id).where(SavedReport.feed_id == feed_id)))


def rewrite_copies(
    session: Session, chat_ids: Collection[int], needles: Collection[str], rewrite: Callable[[Any], Any]
) -> None:
    """In every table of these chats, such as saves, the ledger and the outbox, where a needle occurs."""
    connection = session.connection()
    for table in SQLModel.metadata.sorted_tables:
        # A message that waits for its answer may be the one that adds the feed.
        if "chat_id" not in table.c or table.name == "arrival" or not (texts := _text_columns(table)):
            continue
        holds = or_(*(cast(c, String).icontains(n, autoescape=True) for c in texts for n in needles))
        query = table.select().where(table.c.chat_id.in_(chat_ids), holds)
        for row in connection.execute(query).mappings().all():
            this = [key == row[key.name] for key in table.primary_key]
            connection.execute(table.update().where(*this).values({c: rewrite(row[c]) for c in texts}))


def _text_columns(table: Table) -> list[ColumnElement[Any]]:
    return [
        column
        for column in table.c
        if isinstance(
            column.type.impl if isinstance(column.type, TypeDecorator) else column.type, String | JSON
        )
        and not column.primary_key
    ]
