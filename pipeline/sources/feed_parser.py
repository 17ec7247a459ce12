"""Reads RSS, Atom, RDF and JSON Feed into one shape."""

import io
import json
import re
from dataclasses import dataclass
from typing import Any

from pipeline.extract import teasers
from pipeline.extract.dates import parse_date
from pipeline.extract.document_type import JSON_FEED
from pipeline.extract.errors import MAX_DEPTH, MAX_ITEMS, NotAFeed, Unreadable
from pipeline.extract.plain_text import clean_text, clean_title, decode_feed, one_line, web_url
from pipeline.sources.feed_xml import CAPTION, TRANSCRIPT, Skeleton, skeleton
from pipeline.sources.item import Attachment, Item, RawItem
from pipeline.sources.kinds.recognition import recognised
from pipeline.text.language import language_of

_STAND_IN_TITLE = 80


@dataclass(frozen=True, slots=True)
class ParsedFeed:
    title: str
    site: str
    items: list[Item]


@dataclass(frozen=True, slots=True)
class _RawFeed:
    title: str
    link: str
    language: str
    entries: list[RawItem]


def parse_feed(body: bytes, url: str = "", content_type: str = "") -> ParsedFeed:
    """Raises NotAFeed for any other kind of document, and Unreadable for a feed past a limit."""
    document = decode_feed(body, content_type)
    if not document:
        raise NotAFeed("readers.empty")
    if opening := JSON_FEED.match(document):
        channel = _read_json(document, opening.end() - 1)
    elif feed := skeleton(document):
        channel = _read_xml(feed)
    else:
        is_page = re.search(r"<(?:!doctype html|html|head|body|script|form)\b", document[:5000], re.I)
        raise NotAFeed("readers.web_page" if is_page else "readers.not_a_feed")
    site = web_url(channel.link, url)
    title, items = clean_title(channel.title), _items(channel, web_url(url) or site)
    return ParsedFeed(title, site, recognised(items, title, site or web_url("/", url)))


def _items(channel: _RawFeed, base: str) -> list[tuple[RawItem, Item]]:
    headlines = " ".join(entry.title for entry in channel.entries[:20]) or channel.title
    chinese = channel.language.lower().startswith("zh") or language_of(headlines) == "zh"
    bodies = [_body(entry) for entry in channel.entries]
    items = []
    for entry, body, is_whole in zip(channel.entries, bodies, teasers.whole_posts(bodies), strict=True):
        url, title = web_url(entry.link, base), clean_title(entry.title)
        is_note = not (url and title) and not body.is_cut
        is_complete = body.text not in ("", title) and (is_whole or is_note)
        published = next(filter(None, (parse_date(date, chinese) for date in entry.dates)), None)
        if title := title or _opening(body.text) or url:
            items.append((entry, Item(url, one_line(entry.guid), title, body.text, is_complete, published)))
    return items


def _body(entry: RawItem) -> teasers.Body:
    content = max(map(clean_text, entry.contents), key=len, default="")
    # Some feeds put a caption in the content and the article in the description.
    worth_reading = entry.summary not in entry.contents and len(entry.summary) > len(content)
    summary = clean_text(entry.summary) if worth_reading else ""
    text, is_cut = teasers.trim(max(content, summary, key=len) or clean_text(entry.caption))
    is_content = 0 < len(content) >= len(summary) or "</p>" in entry.summary
    return teasers.Body(text, is_cut, is_content)


def _opening(text: str) -> str:
    """What a post with no title is remembered by."""
    line = text.partition("\n")[0]
    if len(line) <= _STAND_IN_TITLE:
        return line
    return re.sub(r" [^ ]{0,20}$", "", line[:_STAND_IN_TITLE]) + "…"


def _read_xml(feed: Skeleton) -> _RawFeed:
    import feedparser

    # Given no address, feedparser cannot turn a guid such as "1234" into a link that leads nowhere.
    parsed = feedparser.parse(io.BytesIO(feed.xml.encode()), sanitize_html=False, resolve_relative_uris=False)
    if not parsed.get("version") and not parsed.entries:
        raise NotAFeed("readers.not_a_feed")
    entries = [
        RawItem(
            link=_link(entry),
            guid=_text(entry, "id"),
            title=_text(entry, "title"),
            contents=[feed.body(_text(content, "value")) for content in entry.get("content", [])],
            summary=feed.body(_text(entry, "summary")),
            caption=feed.body(_text(entry, CAPTION)),
            dates=[_text(entry, key) for key in ("published", "created", "updated")],
            direct_link=_text(entry, "feedburner_origlink"),
            comments=_text(entry, "comments"),
            source_name=_text(entry.get("source"), "title") or _text(entry, "news_source"),
            source_url=_text(entry.get("source"), "href") or _text(entry.get("source"), "link"),
            identifier=f"{_text(entry, 'prism_doi')} {_text(entry, 'dc_identifier')}",
            duration=_text(entry, "itunes_duration"),
            is_trailer=_text(entry, "itunes_episodetype").lower() == "trailer",
            attachments=_attachments(entry),
            transcripts=tuple(
                Attachment(_text(link, "href"), _text(link, "type"))
                for link in entry.get("links", [])
                if link.get("rel") == TRANSCRIPT
            ),
        )
        for entry in parsed.entries
    ]
    return _RawFeed(_text(parsed.feed, "title"), _link(parsed.feed), _text(parsed.feed, "language"), entries)


def _link(entry: dict[str, Any]) -> str:
    pages = [link for link in entry.get("links", []) if link.get("rel") == "alternate" and link.get("href")]
    pages.sort(key=lambda link: "html" not in link.get("type", ""))
    return _text(pages[0], "href") if pages else web_url(_text(entry, "link")) or web_url(_text(entry, "id"))


def _attachments(entry: dict[str, Any]) -> tuple[Attachment, ...]:
    enclosures = [link for link in entry.get("links", []) if link.get("rel") == "enclosure"]
    return tuple(
        Attachment(
            _text(file, "href") or _text(file, "url"),
            _text(file, "medium") or _text(file, "type"),
            _text(file, "duration"),
        )
        for file in (*enclosures, *entry.get("media_content", []))
    )


def _read_json(document: str, start: int) -> _RawFeed:
    try:
        decoder = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
        feed, _ = decoder.raw_decode(document, start)
    except RecursionError as error:
        raise Unreadable("readers.too_deep", limit=MAX_DEPTH) from error
    except json.JSONDecodeError as error:
        if "jsonfeed.org" not in document:
            raise NotAFeed("readers.not_a_feed") from error
        raise Unreadable("readers.broken_json", line=error.lineno, column=error.colno) from error
    if not isinstance(feed.get("items"), list) or not ("version" in feed or "title" in feed):
        raise NotAFeed("readers.not_a_feed")
    if len(feed["items"]) > MAX_ITEMS:
        raise Unreadable("readers.too_many_items", limit=MAX_ITEMS)
    entries = [
        RawItem(
            link=_text(item, "url") or _text(item, "external_url") or web_url(_text(item, "id")),
            guid=_text(item, "id"),
            title=_text(item, "title"),
            contents=[_text(item, "content_html") or _text(item, "content_text")],
            summary=_text(item, "summary"),
            dates=[_text(item, "date_published"), _text(item, "date_modified")],
            attachments=tuple(
                Attachment(_text(file, "url"), _text(file, "mime_type"), _text(file, "duration_in_seconds"))
                for file in (item["attachments"] if isinstance(item.get("attachments"), list) else ())
            ),
        )
        for item in feed["items"]
        if isinstance(item, dict)
    ]
    return _RawFeed(_text(feed, "title"), _text(feed, "home_page_url"), _text(feed, "language"), entries)


def _text(fields: object, key: str) -> str:
    # dict.get passes by feedparser's aliases, which are slow and warn.
    value = dict.get(fields, key) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else ""
