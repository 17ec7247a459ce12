"""Which unsent articles a chat's next briefing may draw on."""

from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import pairwise

from pipeline.briefing.desk import Desk
from pipeline.collect.freshness import BRIEFABLE
from storage import ledger, listings
from storage.listings import Listing
from storage.tables.chats import Chat

# A briefing may wait this long for its platform, and the ledger has only the time of its delivery.
_LONGEST_DELIVERY = timedelta(days=1)
_EARLY = timedelta(hours=4)  # A briefing that went out late must still count at the next one.


class Eligibility:
    """An article waits for two days, and in any case until a whole briefing has passed over it."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        chat, now = desk.chat, desk.now
        # What a briefing left out can be asked for until the next is nearly due, so it does not count yet.
        settled = ledger.whole_briefing_before(
            desk.session, chat.id, now - _interval(chat) + _EARLY, chat.length
        )
        first = min(map(desk.tastes.news_since, desk.outlets), default=now)
        self.uncovered_from = settled or first
        self.since = min(now - BRIEFABLE, settled - _LONGEST_DELIVERY if settled else first)

    def unsent(self, feed_ids: Collection[int], story_ids: Collection[int] = ()) -> list[Listing]:
        """Oldest first. Naming stories leaves out all others."""
        desk = self._desk
        starts = {feed: desk.tastes.news_since(feed) for feed in feed_ids}
        earliest = min(starts.values(), default=desk.now)
        session, chat_id, since = desk.session, desk.chat.id, max(self.since, earliest)
        older = [feed for feed, start in starts.items() if start < since]
        late = listings.unsent_late(session, chat_id, older, since, story_ids) if older else []
        found = (*late, *listings.unsent_since(session, chat_id, since, story_ids=story_ids))
        return [a for a in found if a.feed_id in starts and a.fresh_at >= starts[a.feed_id]]

    def has_expired(self, article_id: int, fresh_at: datetime) -> bool:
        return fresh_at < self.since and not listings.came_late(self._desk.session, article_id, self.since)


def _interval(chat: Chat) -> timedelta:
    """The shortest time between two of the chat's briefing days."""
    days = sorted(set(chat.weekdays)) or [0]
    return timedelta(days=min(later - earlier for earlier, later in pairwise([*days, days[0] + 7])))
