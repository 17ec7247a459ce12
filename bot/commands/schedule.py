"""When a chat's next briefing and recap are due."""

from collections.abc import Collection
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from storage.tables.chats import Chat


def next_briefing(chat: Chat, after: datetime) -> datetime:
    return _next(chat.times, chat.weekdays, chat.zone, after)


def next_recap(chat: Chat, after: datetime) -> datetime | None:
    """A recap follows the last briefing time of its day."""
    if chat.recap_weekday is None:
        return None
    return _next([max(chat.times)], [chat.recap_weekday], chat.zone, after)


def next_times(chat: Chat, after: datetime) -> dict[str, datetime | None]:
    return {"next_brief_at": next_briefing(chat, after), "next_recap_at": next_recap(chat, after)}


def _next(times: Collection[str], weekdays: Collection[int], zone: str, after: datetime) -> datetime:
    """A time that the clocks skip comes an hour later, and one that they repeat comes once."""
    local = ZoneInfo(zone)
    today = after.astimezone(local).date()
    days = (today + timedelta(days=ahead) for ahead in range(9))
    moments = (
        datetime.combine(day, time.fromisoformat(at), local).astimezone(UTC)
        for day in days
        if day.weekday() in weekdays
        for at in times
    )
    return min(moment for moment in moments if moment > after)
