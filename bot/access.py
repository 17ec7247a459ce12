"""Who is let in. The bot is closed until an owner opens a chat, approves it or invites it.

A forum is let in or shut out as a whole, since anyone in it may be able to open a new topic.
"""

from collections.abc import Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sqlmodel import Session

from bot import reading
from bot.incoming import Place, Sender
from bot.terminal.exchange import AT_THE_TERMINAL, TERMINAL
from pipeline.newsroom import Newsroom
from storage import chats, messages, notices, people
from storage.tables.chats import Chat, Standing
from storage.tables.row import utc_now

INVITE_LASTS = timedelta(days=7)
MOST_WAITING = 20  # Past this, strangers are refused without a trace.


def owners(room: Newsroom) -> set[str]:
    with room.db.read() as session:
        return {*room.settings.owners, *people.paired_owners(session)}


def ensure_terminal(room: Newsroom) -> None:
    """The terminal's chat is the first of every home."""
    with room.db.read() as session:
        if chats.get(session, chats.TERMINAL_ID):
            return
    with room.db.write() as session:
        let_in(session, TERMINAL, AT_THE_TERMINAL)


def known_chat(room: Newsroom, place: Place) -> Chat | None:
    with room.db.read() as session:
        chat = chats.at(session, place.platform, place.address)
    return chat if chat and chat.standing == Standing.ACTIVE else None


def admit(room: Newsroom, place: Place, sender: Sender, text: str = "") -> Chat | str:
    """The chat at this place, or the string that a stranger is told. Their /start asks the owners, once."""
    name, code = reading.split_command(text) or ("", "")
    starting = name == "start"
    if starting and code and (invited := _redeem(room, place, sender, code)):
        return invited
    chat = known_chat(room, place)
    if chat and chat.title == (place.title or chat.title):
        return chat
    with room.db.read() as session:
        standings = {member.standing for member in _family(session, place)}
    is_refused = Standing.REFUSED in standings
    # An owner's passing word in a refused group does not let it back in.
    is_opened = sender.person in owners(room) and (starting or not is_refused)
    if is_opened or standings & {Standing.ACTIVE, Standing.GONE}:
        with room.db.write() as session:
            return let_in(session, place, sender)
    if is_refused:
        return "chats.shut_out"
    is_waiting = standings or (starting and _ask_owners(room, place, sender))
    return "chats.awaits_approval" if is_waiting else "chats.closed"


def let_in(session: Session, place: Place, sender: Sender, like: Chat | None = None) -> Chat:
    """A new chat takes its language and zone from `like`, or else from the rest of its forum."""
    family = _family(session, place)
    for member in family:
        if member.standing in (Standing.WAITING, Standing.REFUSED):
            member.standing = Standing.ACTIVE
    chat = chats.at(session, place.platform, place.address) or _new_chat(place, sender)
    if chat.id is None and (model := like or next(iter(family), None)):
        chat.language, chat.zone = model.language, model.zone
    chat.standing, chat.title = Standing.ACTIVE, place.title or chat.title
    session.add(chat)
    session.flush()
    return chat


def decide(session: Session, chat: Chat, standing: Standing) -> None:
    """Approves or refuses a chat, with the rest of its forum."""
    for member in _family(session, chat):
        if member.standing != standing:
            chats.change(session, member, standing=standing, next_brief_at=None)
        if standing == Standing.REFUSED:
            messages.drop_unsent(session, member.id)


def _family(session: Session, place: Place | Chat) -> Sequence[Chat]:
    return chats.with_topics(session, place.platform, place.address.partition("/")[0])


def _new_chat(place: Place, sender: Sender) -> Chat:
    return Chat(
        platform=place.platform,
        address=place.address,
        private=place.private,
        title=place.title or (sender.name if place.private else ""),
        language=sender.speaks,
        zone=_machines_zone(),
    )


def _machines_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return ZoneInfo(get_localzone_name() or "UTC").key
    except (ZoneInfoNotFoundError, ValueError):  # The machine's own settings disagree, or name no zone.
        return "UTC"


def _redeem(room: Newsroom, place: Place, sender: Sender, code: str) -> Chat | None:
    with room.db.read() as session:
        if not people.find_invite(session, code, place.platform, utc_now()):
            return None
    with room.db.write() as session:
        if not (invite := people.find_invite(session, code, place.platform, utc_now())):
            return None
        session.delete(invite)
        if invite.owner_on:
            people.add_owner(session, sender.person)
        return let_in(session, place, sender)


def _ask_owners(room: Newsroom, place: Place, sender: Sender) -> bool:
    with room.db.read() as session:
        if len(chats.every(session, Standing.WAITING)) >= MOST_WAITING:
            return False
    with room.db.write() as session:
        if not _family(session, place):
            chat = _new_chat(place, sender)
            chat.standing = Standing.WAITING
            session.add(chat)
            session.flush()
            notices.post(session, "chats.asks_to_join", once=str(chat.id), chat=chat.label, id=chat.id)
    return True
