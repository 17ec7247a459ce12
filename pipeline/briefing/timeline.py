"""A chat's stories, newest first, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pipeline.briefing.desk import Desk
from pipeline.briefing.entry import Entry
from storage import listings, marks
from storage.listings import Listing

PAGE = 5
_BATCH = 12


@dataclass(frozen=True)
class View:
    up_to: int  # The last article when the first page was made, so that arrivals do not shift the pages.
    page: int = 1
    tag: str = ""
    unread_only: bool = False


@dataclass(frozen=True)
class Page:
    entries: list[Entry]
    unread: set[int]  # Story ids.
    has_older: bool


def turn_to(desk: Desk, person: str, view: View) -> Page:
    found = list(islice(_stories(desk, person, view), (view.page - 1) * PAGE, view.page * PAGE + 1))
    summarised = (desk.entry(story_id, story) for story_id, story, _ in found[:PAGE])
    entries = [entry for entry in summarised if not desk.mute_in(entry)]
    unread = {story_id for story_id, _, is_read in found if not is_read}
    return Page(entries, unread & {entry.story_id for entry in entries}, len(found) > PAGE)


def _stories(desk: Desk, person: str, view: View) -> Iterator[tuple[int, list[Listing], bool]]:
    feeds = desk.tastes.feeds_tagged(view.tag)
    newest = listings.newest_stories(desk.session, desk.chat.id, feeds, view.up_to, desk.now)
    for story_id, story in desk.admitted(newest, feeds, _BATCH):
        read = marks.read_among(desk.session, desk.chat.id, person, [listing.id for listing in story])
        read_texts = {listing.original_id for listing in story if listing.id in read}
        read_links = {listing.identity for listing in story if listing.id in read}
        is_read = all(a.original_id in read_texts or a.identity in read_links for a in story)
        if not (is_read and view.unread_only):
            yield story_id, story, is_read
