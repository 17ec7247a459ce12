"""Feeds and listing pages as a source. Its cursor is the ETag, Last-Modified and a digest of the items."""

import re
from hashlib import sha256

from pipeline.extract.document_type import find_root
from pipeline.extract.process_pool import DocumentPool
from pipeline.http.client import Download
from pipeline.sources import locate
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.source import Cursor, Reading, Visit
from storage.tables.feeds import FeedKind

_PROLOG_BYTES = 4096
_FEED_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.I)
_FIRST_ITEM = re.compile(rb"<(?:item|entry)[\s>]")


class WebSource:
    def __init__(self, workers: DocumentPool) -> None:
        self._workers = workers

    def read(self, visit: Visit, address: FeedAddress, kind: FeedKind, cursor: Cursor | None) -> Reading:
        """The first reading finds out what the URL holds."""
        if cursor is None:
            return _reading(locate.locate(self._workers, visit, address))
        etag, modified, body_hash = cursor
        got = locate.download(visit, address, kind, etag, modified)
        if not got.unchanged and _body_hash(got) != body_hash:
            return _reading(locate.read(self._workers, address, kind, got))
        cursor = _cursor(got, got.etag or etag, got.last_modified or modified, body_hash)
        return Reading(address.moved_to(got.lasting_url), kind, cursor)


def _reading(found: locate.Found) -> Reading:
    got = found.download
    cursor = _cursor(got, got.etag, got.last_modified, _body_hash(got))
    return Reading(found.source, found.kind, cursor, found.parsed.title, list(found.parsed.items))


def _cursor(got: Download, etag: str, modified: str, body_hash: str) -> Cursor:
    # Given the validators of a document that broke off, the server would never send the rest.
    return Cursor(digest=body_hash) if _broke_off(got) else Cursor(etag, modified, body_hash)


def _broke_off(got: Download) -> bool:
    """Whether an XML feed lacks its closing tag."""
    root = find_root(got.body[:_PROLOG_BYTES].decode("latin-1"))
    is_xml = root and root["feed"] and got.body.lstrip()[:1] != b"{"
    return bool(is_xml) and not _FEED_END.search(got.body[-_PROLOG_BYTES:])


def _body_hash(got: Download) -> str:
    """Of the items alone: many feeds stamp each response with the time it was built."""
    # A JSON Feed or a page may quote such tags, and its items lie outside them.
    root = find_root(got.body[:_PROLOG_BYTES].decode("latin-1"))
    first = root and root["feed"] and got.body.lstrip()[:1] != b"{" and _FIRST_ITEM.search(got.body)
    last = max(got.body.rfind(b"</item>"), got.body.rfind(b"</entry>"))
    items = got.body[first.start() : last] if first and last > first.start() else got.body
    return sha256(items).hexdigest()[:32]
