"""The published folder: a page for each of one chat's briefings, an index and an Atom feed."""

import logging
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from selectolax.lexbor import LexborHTMLParser

from bot.commands.news.layout import Layout
from bot.commands.news.page_permissions import PUBLIC_FILE, is_private, open_up
from bot.messages.documents import as_html, render
from config.errors import DaybriefError
from config.settings import Settings
from config.strings import say
from pipeline.briefing.chat_news import ChatNews, summarised
from pipeline.briefing.entry import Briefing, Entry, Role
from pipeline.http.privacy.private_urls import has_secret
from storage.database import Database
from storage.queries.ingest import subscriptions
from storage.queries.messaging import notices
from storage.queries.reader import listings
from storage.tables.chats import Chat

log = logging.getLogger(__name__)

FEED_ENTRIES = 30
HEADLINES_LISTED = 3
_PAGE_NAME = re.compile(r"\d{4}-\d\d-\d\d-[0-9a-f]{8}\.html")
_FILE_NAME = re.compile(rf"{_PAGE_NAME.pattern}|index\.html|atom\.xml")
_OURS = re.compile(rb'<meta name="generator" content="Daybrief">|<generator>Daybrief</generator>')


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    date: str
    headlines: list[str]
    content: str

    @property
    def id(self) -> str:
        return uuid5(NAMESPACE_URL, self.name).urn


def publish(
    db: Database, settings: Settings, chat: Chat, now: datetime, briefing: Briefing, title: str
) -> None:
    """A folder that cannot be written holds up no briefing: the owners are told, once a day."""
    folder = settings.publish_folder
    if folder is None or chat.id != settings.publish_chat:
        return
    with db.read() as session:
        feeds = {
            feed.id
            for subscription, feed in subscriptions.of_chat(session, chat.id)
            if not (subscription.local_only or feed.headers or has_secret(feed.url))
        }
        public = _public(briefing, feeds, ChatNews(session, chat, now))
    if not public.entries:
        return
    layout = Layout(chat, for_page=True)
    page = as_html(layout.briefing(public, title), chat.language, published=now.isoformat(timespec="seconds"))
    # Named by what it holds, so that a briefing made again after a crash replaces its own page.
    digest = sha256(repr([(e.lead.identity, e.lead.version) for e in public.entries]).encode()).hexdigest()
    try:
        # Once the index is open, the folder's permissions are its owner's to choose.
        is_closed = not (index := folder / "index.html").exists() or is_private(index)
        _add_page(folder, f"{layout.date(now, 'file')}-{digest[:8]}.html", page)
        _list_pages(folder, chat.language, settings.publish_url)
        if is_closed:
            ours = [path for path in folder.iterdir() if _FILE_NAME.fullmatch(path.name)]
            open_up(folder, ours, settings.home)
    except (OSError, DaybriefError) as error:
        log.warning("A briefing could not be published to %s: %s", folder, error)
        with db.write() as session:
            notices.post(
                session, "news.cannot_publish", once=f"{now:%F}", folder=str(folder), reason=str(error)
            )


def _public(briefing: Briefing, feeds: Collection[int], news: ChatNews) -> Briefing:
    """Without anything that came from, or was written from, a private feed."""

    def keep(entries: Iterable[Entry]) -> tuple[Entry, ...]:
        kept = (_public_entry(entry, feeds, briefing.language) for entry in entries)
        return tuple(_credited(entry, feeds, news) for entry in kept if entry)

    entries = keep(briefing.entries)
    return replace(
        briefing,
        entries=entries,
        overview=briefing.overview if entries == briefing.entries else (),
        starred=keep(briefing.starred),
        more_coverage=keep(briefing.more_coverage),
    )


def _public_entry(entry: Entry, feeds: Collection[int], language: str) -> Entry | None:
    reports = tuple(report for report in entry.reports if report.feed_id in feeds)
    if reports == entry.reports:
        return entry
    if not reports:
        return None
    bare = replace(entry, title=reports[0].title, reports=reports, sentences=(), excerpts=(), original=())
    return summarised(bare, language) if entry.role in (Role.NEW, Role.FOLLOW_UP) else bare


def _credited(entry: Entry, feeds: Collection[int], news: ChatNews) -> Entry:
    """A public article may have its outlet's name or its discussion from a private feed's copy of it."""
    shown = listings.with_ids(news.session, news.chat.id, [report.id for report in entry.reports])
    stories = listings.of_stories(news.session, news.chat.id, {listing.story_id for listing in shown})
    if not (public := [listing for listing in stories if listing.feed_id in feeds]):
        return entry
    own = {report.identity: report for report in news.headline(entry.story_id, public).reports}
    reports = (
        replace(report, outlet=clean.outlet, discussion_url=clean.discussion_url)
        if (clean := own.get(report.identity))
        else report
        for report in entry.reports
    )
    return replace(entry, reports=tuple(reports))


def _add_page(folder: Path, name: str, page: str) -> None:
    for path in (folder / "index.html", folder / "atom.xml"):
        if path.exists() and not _OURS.search(path.read_bytes()):
            raise DaybriefError("news.not_our_file", name=path.name)
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / name, page)


def _list_pages(folder: Path, language: str, url: str | None) -> None:
    """Made from the pages that are there, so that deleting one withdraws it."""
    found = (_read(path) for path in folder.iterdir() if _PAGE_NAME.fullmatch(path.name))
    pages = sorted(filter(None, found), key=lambda page: (page.date, page.name), reverse=True)
    title = say(language, "news.briefing")
    base = f"{url.rstrip('/')}/" if url else ""
    feed = {"id": base or uuid5(NAMESPACE_URL, str(folder.resolve())).urn, "base": base}
    _write(folder / "index.html", render("index.html", language, title=title, pages=pages))
    _write(folder / "atom.xml", render("atom.xml", language, title=title, pages=pages[:FEED_ENTRIES], **feed))


def _read(path: Path) -> Page | None:
    page = LexborHTMLParser(path.read_bytes())
    title, date, main = (page.css_first(selector) for selector in ("h1", "meta[name=date]", "main"))
    if not (title and date and main):
        return None
    headlines = [link.text() for link in page.css("article > :first-child > a")[:HEADLINES_LISTED]]
    return Page(
        path.name, title.text(), date.attributes.get("content") or "", headlines, main.inner_html or ""
    )


def _write(path: Path, text: str) -> None:
    """A web server never sees half a file."""
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, encoding="utf-8")
    draft.chmod(PUBLIC_FILE)
    draft.replace(path)
