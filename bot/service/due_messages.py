"""What the bot sends unasked: briefings and recaps that are due, and alerts."""

from collections.abc import Callable
from datetime import datetime, timedelta

from bot.commands.news import scheduled
from bot.commands.schedule import next_briefing, next_recap, next_times
from bot.delivery.copies import post_copies
from bot.delivery.enqueue import Reply, post
from bot.logs import log_failure
from bot.messages.connected import ConnectedPlatforms
from bot.messages.message import Message
from pipeline.app import App
from pipeline.llm.call_queue import background
from storage.database import Database
from storage.queries.messaging import chats, messages
from storage.tables.chats import Chat, Standing
from storage.tables.row import utc_now

# A clock set back by less than this does not bring a briefing round again.
CLOCK_SLACK = timedelta(hours=3)


def due_chats(db: Database, connected: ConnectedPlatforms) -> list[Chat]:
    with db.read() as session:
        return list(chats.due(session, list(connected.platforms), utc_now()))


def send_due(app: App, connected: ConnectedPlatforms, chat_id: int) -> None:
    """However many were missed, one goes out. Its next time is set in the transaction that queues it."""
    with app.db.read() as session:
        chat = chats.get(session, chat_id)
    if chat is None or chat.paused:
        return
    now = utc_now()
    if chat.next_brief_at is None:
        with app.db.write() as session:
            chats.change(session, chat, **next_times(chat, now))
    elif chat.next_brief_at <= now:
        _send(app, connected, chat, scheduled.briefing, "next_brief_at", next_briefing(chat, now))
    elif chat.next_recap_at and chat.next_recap_at <= now:
        _send(app, connected, chat, scheduled.recap, "next_recap_at", next_recap(chat, now))


def send_alerts(app: App, connected: ConnectedPlatforms) -> None:
    with app.db.read() as session:
        watching = chats.with_alerts(session, list(connected.platforms))
    for chat in watching:
        try:
            if not app.stopping.is_set():
                _send(app, connected, chat, scheduled.alert)
        except Exception as error:
            log_failure(f"The alert for chat {chat.id} failed", error)


def correct_for_clock(db: Database) -> None:
    """Pulls back times that were set while the clock ran far ahead."""
    with db.write() as session:
        for chat in chats.every(session, Standing.ACTIVE):
            for field, latest in next_times(chat, utc_now() + CLOCK_SLACK).items():
                if latest and (stored := getattr(chat, field)) and stored > latest:
                    chats.change(session, chat, **{field: latest})


def _send(
    app: App,
    connected: ConnectedPlatforms,
    chat: Chat,
    compose: Callable[[App, Chat], Message | None],
    due_field: str = "",
    next_due: datetime | None = None,
) -> None:
    with app.db.read() as session:
        mark = messages.news_mark(session, chat.id)
        # An owner's private chat may be there only for notices.
        has_feeds = chats.has_feeds(session, chat.id)
    if mark.on_its_way:
        return
    with background():
        message = compose(app, chat) if has_feeds else None
    if not (message or due_field):
        return
    with app.db.write() as session:
        if message and Reply(message, chat, mark).is_stale(session):
            return
        if due_field and not chats.advance(session, chat, due_field, next_due):
            return
        if message:
            is_shown = chat.id != chats.TERMINAL_ID  # Nobody is at the terminal.
            if is_shown:
                post(connected, session, chat, message)
            post_copies(session, chat, message, is_shown=is_shown)
