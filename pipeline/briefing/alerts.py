"""New stories on a followed subject, for chats that asked to hear of them at once."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from pipeline.briefing.continuity import History
from pipeline.briefing.desk import Desk
from pipeline.briefing.entry import Entry
from pipeline.briefing.ranking import Candidate
from pipeline.collect.freshness import BRIEFABLE
from pipeline.newsroom import Newsroom
from storage import listings, rules
from storage.receipt import Occasion
from storage.tables.briefings import Rule, RuleKind
from storage.tables.chats import Chat

MOST_AN_HOUR = 5  # A broad subject must not flood a chat. The rest wait, for the briefing at the latest.


def is_quiet(chat: Chat, now: datetime) -> bool:
    time = now.astimezone(ZoneInfo(chat.zone)).strftime("%H:%M")
    start, end = chat.quiet_from, chat.quiet_until
    return start <= time < end if start <= end else not end <= time < start


class Watch:
    """Remembers when a chat last had nothing to hear, so that most looks cost a few small queries."""

    def __init__(self, room: Newsroom) -> None:
        self.room = room
        self._empty_at: dict[int, tuple[int, int]] = {}

    def due(self, chat: Chat, now: datetime) -> list[tuple[Entry, list[Rule]]]:
        """Each story to alert, with the subjects that it matches."""
        if chat.paused or is_quiet(chat, now):
            return []
        with self.room.db.read() as session:
            if not any(rule.alerts for rule in rules.of_chat(session, chat.id, RuleKind.FOLLOW)):
                return []
            state = listings.last_id(session), listings.count_unfinished(session, chat.id)
            if self._empty_at.get(chat.id) == state:
                return []
            history = History(Desk(session, chat, now), self.room.settings.story_open_days)
            recent = (row for row in history.sent if row.sent_at > now - timedelta(hours=1))
            allowed = MOST_AN_HOUR - len({row.story_id for row in recent if row.occasion == Occasion.ALERT})
            found = _matching(history, allowed) if allowed > 0 else []
        if allowed > 0 and not found:
            self._empty_at[chat.id] = state
        return found


def _matching(history: History, most: int) -> list[tuple[Entry, list[Rule]]]:
    """Only news that came after the subject was followed. Updates wait for the briefing."""
    desk, tastes = history.desk, history.desk.tastes
    start = min((rule.created_at for rule in tastes.follows if rule.alerts), default=desk.now)
    feeds = tastes.feeds_tagged("")
    unsent = listings.unsent_since(desk.session, desk.chat.id, desk.now - BRIEFABLE, arrived_since=start)
    found = []
    for story_id, story in desk.by_story(a for a in unsent if a.feed_id in feeds).items():
        is_news = not history.is_open(story_id, story[0].fresh_at) and not any(map(history.has_had, story))
        story = tastes.admit(story) if is_news else []
        if subjects := [rule for rule in tastes.followed(story) if rule.alerts]:
            whole = listings.unsent_since(
                desk.session, desk.chat.id, desk.now - BRIEFABLE, story_ids=[story_id]
            )
            entry = history.entry(Candidate(story_id, tastes.admit(whole) or story))
            if not desk.mute_in(entry):
                found.append((entry, subjects))
        if len(found) == most:
            break
    return found
