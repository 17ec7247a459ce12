"""What the service sends unasked."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.commands.news.brief import briefing_message
from bot.commands.news.layout import Layout
from bot.commands.news.recap import recap_message
from bot.message import Block, Message, Span
from pipeline.briefing.alerts import Watch
from pipeline.briefing.compose import compose
from pipeline.briefing.entry import Briefing
from pipeline.briefing.recap import compose_recap
from pipeline.llm.routing import enabled
from pipeline.llm.turns import background
from pipeline.llm.writing import write
from pipeline.newsroom import Newsroom
from storage import chats
from storage.receipt import Occasion
from storage.tables.chats import Chat
from storage.tables.row import utc_now

GRACE_SECONDS = 5  # For models to write what has changed since the rehearsal.
LONG_OVERDUE = timedelta(hours=1)


class _Rehearsed(dict[int, datetime]):
    """The due time that each chat's briefing was last rehearsed for."""

    def __init__(self, room: Newsroom) -> None:
        super().__init__()


def rehearse(room: Newsroom, platforms: Sequence[str]) -> None:
    """Has models write the briefings that are about to be due, so that those find the replies cached."""
    if not enabled(room):
        return
    with room.db.read() as session:
        soon = chats.due(
            session, platforms, utc_now() + timedelta(seconds=room.settings.briefing_wait_seconds)
        )
    rehearsed = room.part(_Rehearsed)
    for chat in soon:
        due, now = chat.next_brief_at, utc_now()
        left = (due - now).total_seconds() if due else 0
        is_soon = 0 < left <= room.settings.briefing_wait_seconds
        if due and is_soon and rehearsed.get(chat.id) != due and not room.stopping.is_set():
            rehearsed[chat.id] = due
            with background():
                compose(room, chat, due, wait=left)


def briefing(room: Newsroom, chat: Chat) -> Message | None:
    """An empty one is sent too: it says why, where silence would look like a fault."""
    now = utc_now()
    wait = room.settings.briefing_wait_seconds
    # One that is long overdue, as after downtime, had no rehearsal and loses nothing by waiting.
    if chat.next_brief_at and now - chat.next_brief_at < LONG_OVERDUE:
        wait = min(wait, GRACE_SECONDS)
    with background():
        return briefing_message(room, chat, now, compose(room, chat, now, wait=wait))


def recap(room: Newsroom, chat: Chat) -> Message | None:
    now = utc_now()
    with background():
        week = compose_recap(room, chat, now)
    return recap_message(Layout(chat), week, now) if week.briefing.entries else None


def alert(room: Newsroom, chat: Chat) -> Message | None:
    found = room.part(Watch).due(chat, utc_now())
    if not found:
        return None
    with background():
        written = write(
            room, chat, Briefing(chat.language, tuple(entry for entry, _ in found)), overview=False
        )
    layout = Layout(chat, Occasion.ALERT)
    subjects = dict.fromkeys(rule.words for _, rules in found for rule in rules)
    title = layout.say("news.alert", subjects=layout.say("news.comma").join(subjects))
    return Message([Block(title=[Span(title)]), *map(layout.story, written.entries)], askable=True)
