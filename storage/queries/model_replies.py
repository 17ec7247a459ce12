"""The cache of what language models said."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, select

from storage.database import insert_new
from storage.tables.models import ModelReply


def find(session: Session, keys: Collection[str], now: datetime) -> dict[str, str]:
    query = select(ModelReply.key, ModelReply.text)
    return dict(session.exec(query.where(col(ModelReply.key).in_(keys), ModelReply.expires_at > now)).all())


def keep(session: Session, chat_id: int, texts: Mapping[str, str], now: datetime, life: timedelta) -> None:
    """Also clears out what has expired, which bounds the table."""
    session.connection().execute(delete(ModelReply).where(col(ModelReply.expires_at) <= now))
    shared = {"chat_id": chat_id, "expires_at": now + life}
    insert_new(session, ModelReply, [{"key": key, "text": text, **shared} for key, text in texts.items()])
