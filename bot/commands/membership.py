"""The owners, and letting a chat in or shutting it out.

A forum is let in or shut out as a whole, since anyone in it may be able to open a new topic.
"""

from collections.abc import Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sqlmodel import Session

from bot.messages.incoming import Place, Sender
from config.settings import Settings
from config.strings import TRADITIONAL, language_for
from storage.database import Database
from storage.queries.messaging import chats, messages, people
from storage.tables.chats import Chat, Standing

INVITE_LASTS = timedelta(days=7)


def owners(db: Database, settings: Settings) -> set[str]:
    with db.read() as session:
        return {*settings.owners, *people.paired_owners(session)}


def let_in(session: Session, place: Place, sender: Sender, like: Chat | None = None) -> Chat:
    """A new chat takes its language and zone from `like`, or else from the rest of its forum."""
    family = family_of(session, place)
    for member in family:
        if member.standing in (Standing.WAITING, Standing.REFUSED):
            member.standing = Standing.ACTIVE
    chat = chats.at(session, place.platform, place.address) or new_chat(place, sender)
    if chat.id is None and (model := like or next(iter(family), None)):
        chat.language, chat.zone = model.language, model.zone
        chat.also_reads, chat.traditional = model.also_reads, model.traditional
    chat.standing, chat.title = Standing.ACTIVE, place.title or chat.title
    session.add(chat)
    session.flush()
    return chat


def decide(session: Session, chat: Chat, standing: Standing) -> None:
    """Approves or refuses a chat, with the rest of its forum."""
    for member in family_of(session, chat):
        if member.standing != standing:
            chats.change(session, member, standing=standing, next_brief_at=None)
        if standing == Standing.REFUSED:
            messages.drop_unsent(session, member.id)


def family_of(session: Session, place: Place | Chat) -> Sequence[Chat]:
    return chats.with_topics(session, place.platform, place.address.partition("/")[0])


def new_chat(place: Place, sender: Sender) -> Chat:
    return Chat(
        platform=place.platform,
        address=place.address,
        private=place.private,
        title=place.title or (sender.name if place.private else ""),
        language=sender.speaks,
        traditional=language_for(sender.language) == TRADITIONAL,
        zone=_machines_zone(),
    )


def _machines_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return ZoneInfo(get_localzone_name() or "UTC").key
    except (ZoneInfoNotFoundError, ValueError):  # The machine's own settings disagree, or name no zone.
        return "UTC"
