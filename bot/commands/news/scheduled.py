"""What the service sends unasked."""

from bot.commands.news.brief import briefing_message
from bot.commands.news.layout import Layout
from bot.commands.news.recap import recap_message
from bot.message import Block, Message, Span
from pipeline.briefing.alerts import Watch
from pipeline.briefing.compose import compose
from pipeline.briefing.entry import Briefing
from pipeline.briefing.recap import compose_recap
from pipeline.llm.turns import background
from pipeline.llm.writing import write
from pipeline.newsroom import Newsroom
from storage.receipt import Occasion
from storage.tables.chats import Chat
from storage.tables.row import utc_now


def briefing(room: Newsroom, chat: Chat) -> Message | None:
    """An empty one is sent too: it says why, where silence would look like a fault."""
    now = utc_now()
    with background():
        return briefing_message(room, chat, now, compose(room, chat, now))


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
