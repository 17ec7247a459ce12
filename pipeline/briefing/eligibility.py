"""Which unsent articles a chat's next briefing may draw on."""

from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import pairwise

from pipeline.briefing.chat_news import ChatNews
from pipeline.ingest.freshness import BRIEFABLE
from storage.queries.reader import ledger, listings
from storage.queries.reader.listings import Listing
from storage.tables.chats import Chat

# A briefing may wait this long for its platform, and the ledger has only the time of its delivery.
_LONGEST_DELIVERY = timedelta(days=1)
_EARLY = timedelta(hours=4)  # A briefing that went out late must still count at the next one.


class Eligibility:
    """An article waits for two days, and in any case until a whole briefing has passed over it."""

    def __init__(self, chat_news: ChatNews) -> None:
        self._chat_news = chat_news
        chat, now = chat_news.chat, chat_news.now
        # What a briefing left out can be asked for until the next is nearly due, so it does not count yet.
        settled = ledger.whole_briefing_before(
            chat_news.session, chat.id, now - _interval(chat) + _EARLY, chat.length
        )
        first = min(map(chat_news.preferences.news_since, chat_news.outlets), default=now)
        self.uncovered_from = settled or first
        self.since = min(now - BRIEFABLE, settled - _LONGEST_DELIVERY if settled else first)

    def unsent(self, feed_ids: Collection[int], story_ids: Collection[int] = ()) -> list[Listing]:
        """Oldest first. Naming stories leaves out all others."""
        chat_news = self._chat_news
        starts = {feed: chat_news.preferences.news_since(feed) for feed in feed_ids}
        earliest = min(starts.values(), default=chat_news.now)
        session, chat_id, since = chat_news.session, chat_news.chat.id, max(self.since, earliest)
        older = [feed for feed, start in starts.items() if start < since]
        late = listings.unsent_late(session, chat_id, older, since, story_ids) if older else []
        found = (*late, *listings.unsent_since(session, chat_id, since, story_ids=story_ids))
        return [a for a in found if a.feed_id in starts and a.fresh_at >= starts[a.feed_id]]

    def has_expired(self, article_id: int, fresh_at: datetime) -> bool:
        return fresh_at < self.since and not listings.came_late(
            self._chat_news.session, article_id, self.since
        )


def _interval(chat: Chat) -> timedelta:
    """The shortest time between two of the chat's briefing days."""
    days = sorted(set(chat.weekdays)) or [0]
    return timedelta(days=min(later - earlier for earlier, later in pairwise([*days, days[0] + 7])))
