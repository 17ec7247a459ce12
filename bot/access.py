"""Who is let in. The bot is closed until an owner opens a chat, approves it or invites it."""

from datetime import timedelta

from sqlmodel import Session

from bot import reading
from bot.incoming import Place, Sender
from bot.terminal.exchange import AT_THE_TERMINAL, TERMINAL
from pipeline.newsroom import Newsroom
from storage import chats, notices, people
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


def admit(room: Newsroom, place: Place, sender: Sender, text: str = "") -> Chat | None:
    """The chat at this place, or None for a stranger. A stranger's /start asks the owners, once."""
    name, code = reading.split_command(text) or ("", "")
    starting = name == "start"
    if starting and code and (invited := _redeem(room, place, sender, code)):
        return invited
    chat = known_chat(room, place)
    if chat and chat.title == (place.title or chat.title):
        return chat
    if chat or sender.person in owners(room) or _was_let_in(room, place):
        with room.db.write() as session:
            return let_in(session, place, sender)
    if starting:
        _ask_owners(room, place, sender)
    return None


def let_in(session: Session, place: Place, sender: Sender, standing: Standing = Standing.ACTIVE) -> Chat:
    chat = chats.at(session, place.platform, place.address) or _new_chat(place, sender)
    chat.standing, chat.title = standing, place.title or chat.title
    session.add(chat)
    session.flush()
    return chat


def _new_chat(place: Place, sender: Sender) -> Chat:
    from tzlocal import get_localzone_name

    return Chat(
        platform=place.platform,
        address=place.address,
        private=place.private,
        title=sender.name if place.private else "",
        language="zh" if sender.language.lower().startswith("zh") else "en",
        zone=get_localzone_name() or "UTC",
    )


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


def _was_let_in(room: Newsroom, place: Place) -> bool:
    """A chat that left may come back, and a forum's topics come in with it."""
    with room.db.read() as session:
        family = chats.with_topics(session, place.platform, place.address.partition("/")[0])
    own = [chat for chat in family if chat.address == place.address and chat.standing != Standing.WAITING]
    return any(chat.standing in (Standing.ACTIVE, Standing.GONE) for chat in own or family)


def _ask_owners(room: Newsroom, place: Place, sender: Sender) -> None:
    with room.db.read() as session:
        asked_before = chats.at(session, place.platform, place.address)
        if asked_before or len(chats.every(session, Standing.WAITING)) >= MOST_WAITING:
            return
    with room.db.write() as session:
        chat = let_in(session, place, sender, Standing.WAITING)
        notices.post(session, "chats.asks_to_join", once=str(chat.id), chat=chat.label, id=chat.id)
