"""Finds out what a URL is: a feed, a site that has one, a list of feeds, or a page of article links."""

from contextlib import suppress
from dataclasses import dataclass

from config.errors import DaybriefError
from pipeline.extract.errors import NotAFeed, NotAList, Unreadable
from pipeline.extract.process_pool import DocumentPool
from pipeline.http.client import Download, HttpSession, Login
from pipeline.http.errors import FetchError, TransientError
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.feed_discovery import find_feeds, usual_feed_urls
from pipeline.sources.feed_parser import ParsedFeed, parse_feed
from pipeline.sources.listing_page import scan_listing
from pipeline.sources.opml import ListedFeed, read_list
from storage.tables.feeds import FeedKind


@dataclass(frozen=True)
class Found:
    source: FeedAddress  # Where to poll from now on.
    kind: FeedKind
    download: Download
    parsed: ParsedFeed


class IsAList(DaybriefError):
    """The URL holds subscriptions rather than articles."""

    def __init__(self, feeds: list[ListedFeed]) -> None:
        super().__init__("collect.is_a_list")
        self.feeds = feeds


def locate(workers: DocumentPool, visit: HttpSession, source: FeedAddress) -> Found:
    if source.selector:
        return read(workers, source, FeedKind.LISTING, download(visit, source, FeedKind.LISTING))
    got = download(visit, source, FeedKind.FEED)
    with suppress(NotAFeed):
        return read(workers, source, FeedKind.FEED, got)
    with suppress(NotAList):
        raise IsAList(workers.run(read_list, got.body, got.content_type))
    if found := _linked_feed(workers, visit, source, got):
        return found
    # Downloaded again as a page, which is where robots.txt has its say.
    return read(workers, source, FeedKind.LISTING, download(visit, source, FeedKind.LISTING))


def download(
    visit: HttpSession, source: FeedAddress, kind: FeedKind, etag: str = "", modified: str = ""
) -> Download:
    login = Login(source.url, source.headers)
    if kind == FeedKind.LISTING:
        return visit.page(source.url, login, etag, modified)
    return visit.feed(source.url, login, etag, modified)


def read(workers: DocumentPool, source: FeedAddress, kind: FeedKind, got: Download) -> Found:
    if kind == FeedKind.LISTING:
        parsed = workers.run(scan_listing, got.body, got.url, source.selector or None, got.content_type)
    else:
        parsed = workers.run(parse_feed, got.body, got.url, got.content_type)
    return Found(source.moved_to(got.lasting_url), kind, got, parsed)


def _linked_feed(
    workers: DocumentPool, visit: HttpSession, source: FeedAddress, page: Download
) -> Found | None:
    declared = workers.run(find_feeds, page.body, page.url, page.content_type)
    outage: TransientError | None = None
    for url in dict.fromkeys([*declared, *usual_feed_urls(page.url)]):
        if outage and url not in declared:
            break
        try:
            candidate = source.at(url)
            got = visit.feed(
                candidate.url, Login(candidate.url, candidate.headers), is_guess=url not in declared
            )
            found = read(workers, candidate, FeedKind.FEED, got)
        except TransientError as error:
            outage = outage or (error if url in declared else None)
        except (FetchError, Unreadable):
            continue
        else:
            if found.parsed.items or url in declared:
                return found
    if outage:
        raise outage  # The site has a feed, so its page must not be settled for.
    return None
