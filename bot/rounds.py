"""What the bot sends unasked: briefings and recaps that are due, alerts, and notices."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlmodel import Session

from bot import access
from bot.calendar import next_briefing, next_recap, next_times
from bot.commands.chats.admission import decision_buttons
from bot.commands.news import scheduled
from bot.conversation import Reply
from bot.message import Message
from bot.posting import post
from bot.switchboard import Switchboard
from config.strings import say
from pipeline.llm.turns import background
from pipeline.newsroom import Newsroom
from storage import chats, messages, notices
from storage.tables.chats import Chat, Standing
from storage.tables.messages import Notice
from storage.tables.row import utc_now

log = logging.getLogger(__name__)

# A clock set back by less than this does not bring a briefing round again.
CLOCK_SLACK = timedelta(hours=3)


def due_chats(room: Newsroom) -> list[Chat]:
    with room.db.read() as session:
        return list(chats.due(session, list(room.part(Switchboard).platforms), utc_now()))


def send_due(room: Newsroom, chat_id: int) -> None:
    """However many were missed, one goes out. Its next time is set in the transaction that queues it."""
    with room.db.read() as session:
        chat = chats.get(session, chat_id)
    if chat is None or chat.paused:
        return
    now = utc_now()
    if chat.next_brief_at is None:
        with room.db.write() as session:
            chats.change(session, chat, **next_times(chat, now))
    elif chat.next_brief_at <= now:
        _send(room, chat, scheduled.briefing, "next_brief_at", next_briefing(chat, now))
    elif chat.next_recap_at and chat.next_recap_at <= now:
        _send(room, chat, scheduled.recap, "next_recap_at", next_recap(chat, now))


def send_alerts(room: Newsroom) -> None:
    with room.db.read() as session:
        receiving = chats.receiving(session, list(room.part(Switchboard).platforms))
    for chat in receiving:
        try:
            if not room.stopping.is_set():
                _send(room, chat, scheduled.alert)
        except Exception:
            log.exception("The alert for chat %s failed", chat.id)


def send_notices(room: Newsroom) -> None:
    with room.db.read() as session:
        untold = notices.untold(session)
    if not untold:
        return
    owners, connected = access.owners(room), room.part(Switchboard).platforms
    for notice in untold:
        with room.db.write() as session:
            hearers = _hearers(session, notice, owners)
            reachable = [chat for chat in hearers if chat.platform in connected]
            if hearers and not reachable and utc_now() - notice.created_at < timedelta(days=1):
                continue
            log.warning("%s", say("en", notice.key, **notice.values))
            for chat in reachable:
                message = Message.of(say(chat.language, notice.key, **notice.values))
                if notice.key == "chats.asks_to_join":
                    message.buttons = [decision_buttons(chat.language, notice.values["id"])]
                post(room, session, chat, message)
            notice.told = True
            session.add(notice)


def correct_for_clock(room: Newsroom) -> None:
    """Pulls back times that were set while the clock ran far ahead."""
    with room.db.write() as session:
        for chat in chats.every(session, Standing.ACTIVE):
            for field, latest in next_times(chat, utc_now() + CLOCK_SLACK).items():
                if latest and (stored := getattr(chat, field)) and stored > latest:
                    chats.change(session, chat, **{field: latest})


def _send(
    room: Newsroom,
    chat: Chat,
    compose: Callable[[Newsroom, Chat], Message | None],
    due_field: str = "",
    next_due: datetime | None = None,
) -> None:
    with room.db.read() as session:
        mark = messages.news_mark(session, chat.id)
    if mark.on_its_way:
        return
    with background():
        message = compose(room, chat)
    if not (message or due_field):
        return
    with room.db.write() as session:
        if message and Reply(message, chat, mark).is_stale(session):
            return
        if due_field and not chats.advance(session, chat, due_field, next_due):
            return
        if message:
            post(room, session, chat, message)


def _hearers(session: Session, notice: Notice, owners: set[str]) -> list[Chat]:
    if notice.chat_id:
        hearers = [session.get_one(Chat, notice.chat_id)]
    else:
        hearers = [chat for owner in sorted(owners) for chat in chats.runs(session, owner) if chat.private]
    return [chat for chat in hearers if chat.standing == Standing.ACTIVE and chat.id != chats.TERMINAL_ID]
