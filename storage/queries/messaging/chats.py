"""Chats, and the dialogues open in them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, exists
from sqlmodel import Session, col, delete, or_, select, update

from config.errors import DaybriefError
from storage.tables.briefings import Rule
from storage.tables.chats import Admin, Chat, Dialogue, Standing
from storage.tables.feeds import Subscription
from storage.tables.messages import Destination

TERMINAL_ID = 1
DIALOGUE_LASTS = timedelta(minutes=30)


def get(session: Session, chat_id: int) -> Chat | None:
    return session.get(Chat, chat_id)


def terminal(session: Session) -> Chat:
    return session.get_one(Chat, TERMINAL_ID)


def at(session: Session, platform: str, address: str) -> Chat | None:
    return session.exec(select(Chat).where(Chat.platform == platform, Chat.address == address)).first()


def named(session: Session, typed: str) -> Chat:
    """By its id, by `platform:address`, or by its title."""
    wanted = typed.strip().lstrip("#").casefold()
    if not wanted:
        raise DaybriefError("chats.which_chat")
    if wanted.isdecimal() and len(wanted) < 10 and (chat := get(session, int(wanted))):
        return chat
    found = [
        chat
        for chat in every(session)
        if wanted in (f"{chat.platform}:{chat.address}", chat.address, chat.title.casefold())
    ]
    if len(found) != 1:
        raise DaybriefError("chats.several_chats" if found else "chats.no_such_chat", typed=typed[:60])
    return found[0]


def with_topics(session: Session, platform: str, group: str) -> Sequence[Chat]:
    inside = or_(col(Chat.address) == group, col(Chat.address).startswith(f"{group}/", autoescape=True))
    return session.exec(select(Chat).where(Chat.platform == platform, inside)).all()


def every(session: Session, standing: Standing | None = None) -> Sequence[Chat]:
    wanted = [Chat.standing == standing] if standing else []
    return session.exec(select(Chat).where(*wanted).order_by(col(Chat.id))).all()


def has_feeds(session: Session, chat_id: int) -> bool:
    return session.exec(select(exists().where(col(Subscription.chat_id) == chat_id))).one()


def with_alerts(session: Session, platforms: Sequence[str]) -> Sequence[Chat]:
    wants_them = col(Chat.id).in_(select(Rule.chat_id).where(Rule.alerts))
    return session.exec(select(Chat).where(*_receiving(platforms), wants_them)).all()


def due(session: Session, platforms: Sequence[str], now: datetime) -> Sequence[Chat]:
    """Those whose briefing or recap is due, or has no time yet."""
    brief_at = col(Chat.next_brief_at)
    is_due = or_(brief_at.is_(None), brief_at <= now, col(Chat.next_recap_at) <= now)
    return session.exec(select(Chat).where(*_receiving(platforms), is_due).order_by(brief_at)).all()


def _receiving(platforms: Sequence[str]) -> list[ColumnElement[bool]]:
    """The chats that may be sent something they did not just ask for. The terminal's needs a destination."""
    has_destination = (col(Chat.id) == TERMINAL_ID) & col(Chat.id).in_(select(Destination.chat_id))
    return [
        col(Chat.platform).in_(platforms) | has_destination,
        col(Chat.standing) == Standing.ACTIVE,
        ~col(Chat.paused),
    ]


def change(session: Session, chat: Chat, **values: object) -> None:
    """Writes only these fields, so that a change made meanwhile to another one is kept."""
    session.exec(update(Chat).where(col(Chat.id) == chat.id).values(values))
    chat.sqlmodel_update(values)


def advance(session: Session, chat: Chat, due_field: str, to: datetime | None) -> bool:
    """Moves a due time on, unless someone else has since `chat` was read."""
    unchanged = getattr(Chat, due_field) == getattr(chat, due_field)
    return bool(
        session.exec(update(Chat).where(col(Chat.id) == chat.id, unchanged).values({due_field: to})).rowcount
    )


def move(session: Session, platform: str, old: str, new: str) -> None:
    """A group that got a new address keeps everything."""
    for chat in with_topics(session, platform, old):
        address = new + chat.address.removeprefix(old)
        # Someone may have written from the new address before word of the move came.
        if newcomer := at(session, platform, address):
            newcomer.address, newcomer.standing = f"{address}~{newcomer.id}", Standing.GONE
            session.flush()
        chat.address = address


def runs(session: Session, person: str) -> Sequence[Chat]:
    """The chats that this person was last seen to run."""
    query = select(Chat).join(Admin).where(Admin.person == person, Chat.standing == Standing.ACTIVE)
    return session.exec(query.order_by(col(Chat.id))).all()


def dialogue(session: Session, chat_id: int, person: str, now: datetime) -> str:
    found = session.get(Dialogue, (chat_id, person))
    return found.command if found and now - found.asked_at <= DIALOGUE_LASTS else ""


def set_dialogue(session: Session, chat_id: int, person: str, command: str, now: datetime) -> None:
    session.exec(delete(Dialogue).where(col(Dialogue.chat_id) == chat_id, col(Dialogue.person) == person))
    if command:
        session.add(Dialogue(chat_id=chat_id, person=person, command=command, asked_at=now))
