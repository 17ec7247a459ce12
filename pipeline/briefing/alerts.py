"""New stories on a followed subject, for chats that asked to hear of them at once."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from pipeline.briefing.chat_news import ChatNews
from pipeline.briefing.entry import Entry, Role
from pipeline.briefing.ranking import Candidate
from pipeline.briefing.updates.history import History
from pipeline.ingest.freshness import BRIEFABLE
from storage.database import Database
from storage.queries.reader import listings, rules
from storage.queries.reader.receipt import Occasion
from storage.tables.briefings import Rule, RuleKind
from storage.tables.chats import Chat

MOST_AN_HOUR = 5  # A broad subject must not flood a chat. The rest wait, for the briefing at the latest.


def is_quiet(chat: Chat, now: datetime) -> bool:
    time = now.astimezone(ZoneInfo(chat.zone)).strftime("%H:%M")
    start, end = chat.quiet_from, chat.quiet_until
    return start <= time < end if start <= end else not end <= time < start


class AlertFinder:
    """Remembers when a chat last had nothing to hear, so that most looks cost a few small queries."""

    def __init__(self, db: Database, open_days: int) -> None:
        self._db = db
        self._open_days = open_days
        self._empty_at: dict[int, tuple[int, int]] = {}

    def due(self, chat: Chat, now: datetime) -> list[tuple[Entry, list[Rule]]]:
        """Each story to alert, with the subjects that it matches."""
        if chat.paused or is_quiet(chat, now):
            return []
        with self._db.read() as session:
            if not any(rule.alerts for rule in rules.of_chat(session, chat.id, RuleKind.FOLLOW)):
                return []
            state = listings.last_id(session), listings.count_unfinished(session, chat.id)
            if self._empty_at.get(chat.id) == state:
                return []
            history = History(ChatNews(session, chat, now), self._open_days)
            recent = (row for row in history.sent if row.sent_at > now - timedelta(hours=1))
            allowed = MOST_AN_HOUR - len({row.story_id for row in recent if row.occasion == Occasion.ALERT})
            found = _matching(history, allowed) if allowed > 0 else []
        if allowed > 0 and not found:
            self._empty_at[chat.id] = state
        return found


def _matching(history: History, most: int) -> list[tuple[Entry, list[Rule]]]:
    """Only news that came after the subject was followed. Updates come only for a followed story."""
    chat_news, preferences = history.chat_news, history.chat_news.preferences
    start = min((rule.created_at for rule in preferences.follows if rule.alerts), default=chat_news.now)
    feeds = preferences.feeds_tagged("")
    unsent = listings.unsent_since(
        chat_news.session, chat_news.chat.id, chat_news.now - BRIEFABLE, arrived_since=start
    )
    found = []
    for story_id, story in chat_news.by_story(a for a in unsent if a.feed_id in feeds).items():
        is_news = not history.is_open(story_id, story[0].fresh_at) and not any(map(history.has_had, story))
        story = preferences.admit([a for a in story if not history.has_had(a)])
        subjects = [r for r in preferences.followed(story) if r.alerts and (is_news or r.article_id)]
        if subjects and not is_news:
            entries = map(history.entry, history.candidates(story_id, story))
            found += [(e, subjects) for e in entries if e.role != Role.COVERAGE and not chat_news.mute_in(e)]
        elif subjects:
            whole = listings.unsent_since(
                chat_news.session, chat_news.chat.id, chat_news.now - BRIEFABLE, story_ids=[story_id]
            )
            entry = history.entry(Candidate(story_id, preferences.admit(whole) or story))
            if not chat_news.mute_in(entry):
                found.append((entry, subjects))
        if len(found) >= most:
            break
    return found[:most]
