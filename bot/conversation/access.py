"""Who is let in. The bot is closed until an owner opens a chat, approves it or invites it."""

from dataclasses import replace

from bot.commands.membership import family_of, let_in, new_chat, owners
from bot.conversation import input_parser
from bot.messages.incoming import AT_THE_TERMINAL, TERMINAL, Place, Sender
from config.settings import Settings
from config.strings import machine_language
from storage.database import Database
from storage.queries.messaging import chats, notices, people
from storage.tables.chats import Chat, Standing
from storage.tables.row import utc_now

MOST_WAITING = 20  # Past this, strangers are refused without a trace.


def ensure_terminal(db: Database) -> None:
    """The terminal's chat is the first of every home."""
    with db.read() as session:
        if chats.get(session, chats.TERMINAL_ID):
            return
    with db.write() as session:
        let_in(session, TERMINAL, replace(AT_THE_TERMINAL, language=machine_language()))


def known_chat(db: Database, place: Place) -> Chat | None:
    with db.read() as session:
        chat = chats.at(session, place.platform, place.address)
    return chat if chat and chat.standing == Standing.ACTIVE else None


def admit(db: Database, settings: Settings, place: Place, sender: Sender, text: str = "") -> Chat | str:
    """The chat at this place, or the string that a stranger is told. Their /start asks the owners, once."""
    name, code = input_parser.split_command(text) or ("", "")
    starting = name == "start"
    if starting and code and (invited := _redeem(db, place, sender, code)):
        return invited
    chat = known_chat(db, place)
    if chat and chat.title == (place.title or chat.title):
        return chat
    with db.read() as session:
        standings = {member.standing for member in family_of(session, place)}
    is_refused = Standing.REFUSED in standings
    # An owner's passing word in a refused group does not let it back in.
    is_opened = sender.person in owners(db, settings) and (starting or not is_refused)
    if is_opened or standings & {Standing.ACTIVE, Standing.GONE}:
        with db.write() as session:
            return let_in(session, place, sender)
    if is_refused:
        return "chats.shut_out"
    is_waiting = standings or (starting and _ask_owners(db, place, sender))
    return "chats.awaits_approval" if is_waiting else "chats.closed"


def _redeem(db: Database, place: Place, sender: Sender, code: str) -> Chat | None:
    with db.read() as session:
        if not people.find_invite(session, code, place.platform, utc_now()):
            return None
    with db.write() as session:
        if not (invite := people.find_invite(session, code, place.platform, utc_now())):
            return None
        session.delete(invite)
        if invite.owner_on:
            people.add_owner(session, sender.person)
        return let_in(session, place, sender)


def _ask_owners(db: Database, place: Place, sender: Sender) -> bool:
    with db.read() as session:
        if len(chats.every(session, Standing.WAITING)) >= MOST_WAITING:
            return False
    with db.write() as session:
        if not family_of(session, place):
            chat = new_chat(place, sender)
            chat.standing = Standing.WAITING
            session.add(chat)
            session.flush()
            notices.post(session, "chats.asks_to_join", once=str(chat.id), chat=chat.label, id=chat.id)
    return True
