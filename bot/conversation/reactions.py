"""Takes 👍 and 👎 on the bot's messages as votes."""

from bot.delivery import receipts
from bot.messages.incoming import Incoming, Reaction
from storage.database import Database
from storage.queries.messaging import chats
from storage.queries.reader import listings, votes
from storage.tables.briefings import VoteKind
from storage.tables.chats import Standing
from storage.tables.row import utc_now

_KINDS = {"👍": VoteKind.LIKE, "👎": VoteKind.DISLIKE}


def take(db: Database, reaction: Reaction) -> Incoming | None:
    """On a message about one story it votes, with no reply. Of several, a private chat is asked which.

    Returns the command that asks. In a group, a thumb on a whole briefing is only thanks.
    """
    # A skin tone follows the emoji as a character of its own.
    if not (kind := _KINDS.get(reaction.emoji[:1])):
        return None
    place, person = reaction.place, reaction.sender.person
    with db.read() as session:
        # Telegram does not say which topic the message is in.
        family = chats.with_topics(session, place.platform, place.address)
        shown = [
            (chat.id, subject)
            for chat in family
            if chat.standing == Standing.ACTIVE
            for subject in receipts.subjects_of(session, chat.id, reaction.message_id)
            if subject.story_id
        ]
    if len({subject.story_id for _, subject in shown}) != 1:
        is_asked = shown and place.private and reaction.is_added
        asking = Incoming(place, reaction.sender, reaction.key, f"/{kind}", origin=reaction.origin)
        asking.reply_to = reaction.message_id
        return asking if is_asked else None
    chat_id, subject = shown[0]
    with db.write() as session:
        lead = [listing.id for listing in listings.with_ids(session, chat_id, subject.article_ids[:1])]
        if reaction.is_added:
            votes.cast(session, chat_id, person, kind, lead, utc_now())
        else:
            votes.remove(session, votes.on_articles(session, chat_id, person, [kind], lead))
    return None
