"""A chat's stories, newest first, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pipeline.briefing.chat_news import ChatNews
from pipeline.briefing.entry import Entry
from storage.queries.reader import listings, marks
from storage.queries.reader.listings import Listing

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


def page_of(chat_news: ChatNews, person: str, view: View) -> Page:
    found = list(islice(_stories(chat_news, person, view), (view.page - 1) * PAGE, view.page * PAGE + 1))
    summarised = (chat_news.entry(story_id, story) for story_id, story, _ in found[:PAGE])
    entries = [entry for entry in summarised if not chat_news.mute_in(entry)]
    unread = {story_id for story_id, _, is_read in found if not is_read}
    return Page(entries, unread & {entry.story_id for entry in entries}, len(found) > PAGE)


def _stories(chat_news: ChatNews, person: str, view: View) -> Iterator[tuple[int, list[Listing], bool]]:
    feeds = chat_news.preferences.feeds_tagged(view.tag)
    newest = listings.newest_stories(chat_news.session, chat_news.chat.id, feeds, view.up_to, chat_news.now)
    for story_id, story in chat_news.admitted(newest, feeds, _BATCH):
        read = marks.read_among(
            chat_news.session, chat_news.chat.id, person, [listing.id for listing in story]
        )
        read_texts = {listing.original_id for listing in story if listing.id in read}
        read_links = {listing.identity for listing in story if listing.id in read}
        is_read = all(a.original_id in read_texts or a.identity in read_links for a in story)
        if not (is_read and view.unread_only):
            yield story_id, story, is_read
