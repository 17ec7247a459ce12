"""The week's main stories, and how each developed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby, islice
from zoneinfo import ZoneInfo

from pipeline.briefing.continuity import STANDS_ALONE, news_in
from pipeline.briefing.desk import Desk
from pipeline.briefing.entry import Briefing, Entry, Role
from pipeline.briefing.ranking import Candidate, rank
from pipeline.llm.writing import write
from pipeline.newsroom import Newsroom, Progress, no_progress
from storage import ledger, listings
from storage.listings import Listing
from storage.tables.chats import Chat

WEEK = timedelta(days=7)
_LASTING = 4 * WEEK  # As a half-life, it lets Monday's story compete with Sunday's.
_CONTENDERS = 10  # For each place.


@dataclass(frozen=True)
class Recap:
    briefing: Briefing  # Each entry tells how its story began.
    developments: tuple[Entry, ...]  # For each story, one for each later day that added something.


def compose_recap(
    room: Newsroom, chat: Chat, now: datetime, tag: str = "", progress: Progress = no_progress
) -> Recap:
    entries: list[Entry] = []
    developments: list[Entry] = []
    with room.db.read() as session:
        desk = Desk(session, chat, now)
        for candidate in rank(_contenders(desk, tag), desk.tastes, now, _LASTING, length=0):
            if len(entries) == chat.length:
                break
            first, *later = _by_day(candidate.listings, ZoneInfo(chat.zone))
            entry = desk.entry(candidate.story_id, first)
            if not desk.mute_in(entry):
                developments += _developments(desk, entry, later)
                since = desk.headline(entry.story_id, candidate.listings).reports
                began = {report.identity for report in entry.reports}
                others = (report for report in since if report.identity not in began)
                entries.append(replace(entry, reports=(*entry.reports, *others)))
    deadline = time.monotonic() + room.settings.briefing_wait_seconds
    briefing = write(
        room, chat, Briefing(chat.language, tuple(entries)), deadline=deadline, progress=progress
    )
    steps = Briefing(chat.language, tuple(developments))
    return Recap(briefing, write(room, chat, steps, overview=False, deadline=deadline).entries)


def _contenders(desk: Desk, tag: str) -> list[Candidate]:
    """What the week's briefings held, and its most widely reported stories: the rest could hardly win."""
    feeds, start = desk.tastes.feeds_tagged(tag), desk.now - WEEK
    sent = dict.fromkeys(row.story_id for row in ledger.sent_since(desk.session, desk.chat.id, start))
    ids = sent | dict.fromkeys(listings.widest_stories(desk.session, desk.chat.id, feeds, start))
    most = len(sent) + _CONTENDERS * desk.chat.length
    found = (
        Candidate(story_id, [a for a in story if a.fresh_at >= start])
        for story_id, story in desk.admitted(ids, feeds, most)
    )
    return list(islice((candidate for candidate in found if candidate.listings), most))


def _by_day(story: Sequence[Listing], zone: ZoneInfo) -> list[list[Listing]]:
    return [list(day) for _, day in groupby(story, key=lambda a: a.fresh_at.astimezone(zone).date())]


def _developments(desk: Desk, start: Entry, days: Sequence[Sequence[Listing]]) -> list[Entry]:
    steps: list[Entry] = []
    known = _texts(start)
    for day in days:
        news = [listing for listing in day if listing.kind not in STANDS_ALONE]
        entry = desk.with_texts(desk.headline(start.story_id, news or day), day)
        entry = replace(entry, role=Role.UPDATE if news else Role.FOLLOW_UP, told=(start.summary,))
        step = news_in(entry, known, desk.chat.language) if news else entry
        if step and not desk.mute_in(step):
            steps.append(step)
            known += _texts(entry)
    return steps


def _texts(entry: Entry) -> tuple[str, ...]:
    return tuple(f"{report.title}\n\n{report.text}" for report in entry.reports[:3])
