"""Where else a chat's briefings go."""

from collections.abc import Sequence

from sqlmodel import Session, col, select, update

from storage.tables.messages import Destination


def get(session: Session, destination_id: int) -> Destination | None:
    return session.get(Destination, destination_id)


def of_chat(session: Session, chat_id: int) -> Sequence[Destination]:
    query = select(Destination).where(Destination.chat_id == chat_id)
    return session.exec(query.order_by(col(Destination.id))).all()


def change(session: Session, destination_id: int, **values: object) -> None:
    session.exec(update(Destination).where(col(Destination.id) == destination_id).values(values))
