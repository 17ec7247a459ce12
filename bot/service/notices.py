"""Passes on notices: to the chat that each is for, or to the owners in private."""

import logging
from datetime import timedelta

from sqlmodel import Session

from bot.commands import membership
from bot.commands.chats.admission import decision_buttons
from bot.delivery.enqueue import post
from bot.messages.connected import ConnectedPlatforms
from bot.messages.incoming import Sender
from bot.messages.message import Message, with_commands
from config.settings import Settings
from config.strings import say
from storage.database import Database
from storage.queries.messaging import chats, notices, people
from storage.tables.chats import Chat, Standing
from storage.tables.messages import Notice
from storage.tables.row import utc_now

log = logging.getLogger(__name__)

# A notice that cannot be sent is only logged after a day, once the platforms have had time to connect.
PATIENCE, TIME_TO_CONNECT = timedelta(days=1), timedelta(minutes=10)


def send_notices(db: Database, settings: Settings, connected: ConnectedPlatforms) -> None:
    with db.read() as session:
        untold = notices.untold(session)
    if not untold:
        return
    owners = sorted(membership.owners(db, settings))
    for_owners = any(notice.chat_id is None for notice in untold)
    unmet = [owner for owner in owners if for_owners and not _meet(db, connected, owner)]
    for notice in untold:
        with db.write() as session:
            hearers = _hearers(session, notice, owners)
            reachable = [chat for chat in hearers if chat.platform in connected.platforms]
            may_be_heard_later = hearers or (unmet and not notice.chat_id)
            deadline = max(notice.created_at + PATIENCE, connected.opened_at + TIME_TO_CONNECT)
            if not reachable and may_be_heard_later and utc_now() < deadline:
                continue
            whose = f"chat {notice.chat_id}" if notice.chat_id else "the owners"
            log.warning("For %s: %s", whose, say("en", notice.key, **notice.values))
            for chat in reachable:
                post(connected, session, chat, _message(notice, chat.language))
            notice.told = True
            session.add(notice)


def _meet(db: Database, connected: ConnectedPlatforms, owner: str) -> bool:
    """Opens a private chat with an owner who has only been seen in groups. False if that failed."""
    with db.read() as session:
        run = chats.runs(session, owner)
    if not run or any(chat.private for chat in run):
        return True
    platform = connected.chat_platforms.get(run[0].platform)
    if not (platform and (place := connected.wait_for(platform.find_private(owner)))):
        return False
    with db.write() as session:
        if chats.at(session, place.platform, place.address) is None:
            chat = membership.let_in(session, place, Sender(owner), like=run[0])
            people.set_admin(session, chat.id, owner, runs_it=True)
    return True


def _hearers(session: Session, notice: Notice, owners: list[str]) -> list[Chat]:
    if notice.chat_id:
        hearers = [session.get_one(Chat, notice.chat_id)]
    else:
        hearers = [chat for owner in owners for chat in chats.runs(session, owner) if chat.private]
    return [chat for chat in hearers if chat.standing == Standing.ACTIVE and chat.id != chats.TERMINAL_ID]


def _message(notice: Notice, language: str) -> Message:
    text = say(language, notice.key, **notice.values)
    message = Message([with_commands(text, notice.values)])
    if notice.key == "chats.asks_to_join":
        message.buttons = [decision_buttons(language, notice.values["id"])]
    return message
