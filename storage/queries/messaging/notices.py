"""Things that the pipeline has to tell a chat, or the owners."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from storage.database import insert_new
from storage.tables.messages import Notice
from storage.tables.row import utc_now


def post(session: Session, key: str, *, once: str, chat_id: int | None = None, **values: object) -> None:
    """Queues the text `key` for a chat, or for the owners. Another with the same `once` is dropped."""
    row = {"once": f"{chat_id}:{key}:{once}", "chat_id": chat_id, "key": key, "values": values}
    insert_new(session, Notice, [row | {"told": False, "created_at": utc_now()}])


def untold(session: Session) -> Sequence[Notice]:
    return session.exec(select(Notice).where(~col(Notice.told)).order_by(col(Notice.id))).all()
