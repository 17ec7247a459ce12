"""The terminal's `preview`: what a file or a URL holds. It follows no link and stores nothing."""

from contextlib import suppress

from bot.commands.feeds.add_input import read_headers
from bot.commands.request import Request
from bot.messages.message import Block, Line, Message, Span
from config.errors import DaybriefError
from pipeline.extract.errors import NotAFeed, NotAList
from pipeline.http.client import Login
from pipeline.http.urls import clean_link
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.feed_discovery import find_feeds
from pipeline.sources.feed_parser import ParsedFeed, parse_feed
from pipeline.sources.listing_page import scan_listing
from pipeline.sources.opml import ListedFeed, read_list


def preview(request: Request) -> Message:
    if len(request.uploads) + len(request.text.split()) != 1:
        raise DaybriefError("feeds.preview_what")
    body, url, content_type = (request.uploads[0].content, "", "") if request.uploads else _download(request)
    held = _read(body, url, content_type, request.option("selector"))
    return _items(request, held) if isinstance(held, ParsedFeed) else _feeds(request, held)


def _download(request: Request) -> tuple[bytes, str, str]:
    source = FeedAddress.typed(request.text, read_headers(request))
    with request.app.web.visit() as visit:
        got = visit.feed(source.url, Login(source.url, source.headers))
    return got.body, got.url, got.content_type


def _read(body: bytes, url: str, content_type: str, selector: str) -> ParsedFeed | list[ListedFeed]:
    if selector:
        return scan_listing(body, url, selector, content_type)
    try:
        return parse_feed(body, url, content_type)
    except NotAFeed as error:
        with suppress(NotAList):
            return read_list(body, content_type)
        if not url or error.key != "readers.web_page":
            raise
    linked = [ListedFeed(feed) for feed in find_feeds(body, url, content_type)]
    return linked or scan_listing(body, url, None, content_type)


def _items(request: Request, feed: ParsedFeed) -> Message:
    items: list[dict[str, str | None]] = []
    lines: list[Line] = []
    for item in feed.items:
        link, published = clean_link(item.url), item.published
        titles = {"title": item.as_listed.title, "headline": item.title}
        items.append({"url": link, **titles, "published": published.isoformat() if published else None})
        day = f"{published:%Y-%m-%d %H:%M} UTC" if published else request.say("feeds.undated")
        extent = "full" if item.is_complete else "excerpt" if item.text else "headline"
        lines.append([Span(f"{day} · {request.say(f'feeds.extent_{extent}')} · "), Span(item.title, link)])
    title = " · ".join(filter(None, [feed.title, request.say("feeds.item_count", count=len(items))]))
    return Message([Block(lines, [Span(title)])], data={"title": feed.title, "items": items, "feeds": []})


def _refusal(request: Request, feed: ListedFeed) -> str:
    """Why `add` would not take it, if it would not."""
    try:
        FeedAddress.typed(feed.url)
    except DaybriefError as error:
        return error.text(request.chat.language)
    return ""


def _feeds(request: Request, feeds: list[ListedFeed]) -> Message:
    described = ([feed.url, feed.title, ", ".join(feed.tags), _refusal(request, feed)] for feed in feeds)
    lines = [[Span(" · ".join(filter(None, parts)))] for parts in described]
    title = [Span(request.say("feeds.count", count=len(feeds)))]
    return Message([Block(lines, title)], data={"items": [], "feeds": [feed.url for feed in feeds]})
