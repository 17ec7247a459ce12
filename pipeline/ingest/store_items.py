"""Stores what is new or changed in one reading of a feed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import combinations
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from sqlmodel import Session

from pipeline.http.errors import pause_left
from pipeline.http.privacy.scrubbing import Scrubber
from pipeline.http.urls import LONGEST_URL, clean_link
from pipeline.ingest import identity
from pipeline.ingest.boilerplate.detection import Sample
from pipeline.ingest.boilerplate.pieces import without
from pipeline.ingest.freshness import BRIEFABLE, credible, fresh_times
from pipeline.ingest.identity import KnownItem, Marks
from pipeline.ingest.poll_schedule import note_items
from pipeline.ingest.versions import learn_boilerplate, settle, text_fields
from pipeline.sources.item import Form, Item
from storage.queries.ingest import articles, feeds, subscriptions
from storage.tables.articles import Extent, Stage
from storage.tables.feeds import Feed, PagePolicy

OLD_PAGES_READ = 50  # Of a back catalogue; the rest is searchable by what the feed says of it.
MOST_PAGE_READS = 10
_UNLISTED_REMEMBERED = 300
_MOST_COPIED_PARAMETERS = 4
_SHORTEST_WHOLE = 300  # Characters.
_NAMED_BY_LINK = (Form.LINK, Form.PAPER)  # Under any title or guid, the same link is the same article.


@dataclass(frozen=True)
class Listed:
    item: Item
    marks: Marks
    has_own_page: bool  # A changelog's entries share theirs.
    aliases: frozenset[str] = frozenset()  # Other marks that its link may be remembered under.
    listed_link: str = ""  # The mark of the link that the feed gave, if that is not the article's own.


def prepare(items: Sequence[Item], feed_url: str) -> list[Listed]:
    """Each item once, with a clean link. This is the costly part, so it stays out of the transaction."""
    scrubber = Scrubber(feed_url)
    listed = [_listed(item, feed_url, scrubber) for item in items if not item.is_redundant]
    kept: dict[object, Listed] = {}
    for at in identity.distinct([one.marks for one in listed]):
        one = listed[at]
        key = (one.item.form in _NAMED_BY_LINK and one.marks.link) or at
        first = kept.get(key)
        kept[key] = replace(first, aliases=first.aliases | one.aliases) if first else one
    uses = Counter(_page_of(one.item.url) for one in kept.values())
    return [
        one if uses[_page_of(one.item.url)] == 1 else replace(one, has_own_page=False)
        for one in kept.values()
    ]


def _listed(item: Item, feed_url: str, scrubber: Scrubber) -> Listed:
    def cleaned(url: str) -> str:
        return _link(scrubber.without_parameters(url))

    url, given = cleaned(item.url), item.as_listed
    name = url if item.canonical_url is None else cleaned(item.canonical_url)
    dated = int(item.published.timestamp()) if item.published else 0
    marks = identity.marks_of(name, item.guid, given.title, given.text, dated)
    aliases, listed_link = _aliases(given.url, feed_url, scrubber), ""
    if item.original and (link := cleaned(given.url)) and link != name:
        listed_link = identity.identity_of(link)
        aliases |= {listed_link}
    return Listed(replace(item, url=url), marks, bool(url) and not item.skips_page, aliases, listed_link)


def store(session: Session, feed: Feed, listed: Sequence[Listed], now: datetime) -> tuple[int, int]:
    """Returns how many articles are new, and how many have a new version."""
    keys = learn_boilerplate(session, feed.id, [Sample(one.item.title, one.item.text) for one in listed])
    listed = [_without_boilerplate(one, keys) for one in listed]
    known = _remembered(session, feed, listed)
    # Marks are of the items as they came, so that what is scrubbed never decides what is new.
    scrubber = Scrubber(feed.url, feed.headers)
    feed.title = scrubber.text(feed.title)
    found = identity.recognise([one.marks for one in listed], known)
    resubmitted = _resubmitted(listed, known, found)
    found |= resubmitted
    is_known = [position in found for position in range(len(listed))]
    times = fresh_times(
        [one.item.published for one in listed], is_known, feed.read_at if known else None, now
    )
    policies = {subscription.pages for subscription in subscriptions.of_feed(session, feed.id)}
    links = Counter(one.marks.link for one in listed)
    matched = {entry.identity for entry in found.values()}
    links.update(entry.marks.link for entry in known if entry.identity not in matched)
    taken = {entry.identity for entry in known}
    earlier_names = _earlier_names(session, [one for at, one in enumerate(listed) if at not in found]) - taken
    entries, rows, old_pages = [], [], 0
    for position, (one, fresh_at) in enumerate(zip(listed, times, strict=True)):
        if entry := found.get(position):
            entries.append(entry._replace(marks=one.marks))
            continue
        name = identity.new_identity(
            one.marks, feed.key, link_is_shared=links[one.marks.link] > 1, taken=taken
        )
        name = one.listed_link if one.listed_link in earlier_names and one.listed_link not in taken else name
        taken.add(name)
        entries.append(KnownItem(name, one.marks, int(fresh_at.timestamp())))
        is_old, shown = now - fresh_at > BRIEFABLE, _scrubbed(one, feed, scrubber)
        reads_page = _wants_page(shown, policies) and not (is_old and old_pages >= OLD_PAGES_READ)
        old_pages += reads_page and is_old
        rows.append(_row(feed, name, shown.item, fresh_at, now, reads_page=reads_page))
    added = articles.add(session, feed.id, rows)
    # Another submitter's words for a link are no change to the article.
    pairs = [
        (entry, listed[at])
        for at, entry in found.items()
        if at not in resubmitted or listed[at].item.form != Form.LINK
    ]
    updated = _revise(session, feed, pairs, policies, now)
    _update_details(session, feed, pairs, policies, now)

    unlisted = [entry for entry in known if entry.identity not in matched]
    # One document that is empty or cut short must not make a long feed forget its items.
    entries += unlisted[: max(_UNLISTED_REMEMBERED, len(known) - len(listed))]
    feeds.remember(session, feed.id, entries)
    note_items(feed, [entry.fresh_at for entry in entries], len(listed), now, has_new=bool(rows))
    return added, updated


def _without_boilerplate(one: Listed, keys: frozenset[str]) -> Listed:
    """What is left of an item that was mostly a notice or an offer is at best an excerpt."""
    item, text = one.item, without(one.item.text, keys)
    if text == item.text:
        return one
    is_cut = not text or (one.has_own_page and len(text) < min(len(item.text) / 2, _SHORTEST_WHOLE))
    return replace(one, item=replace(item, text=text, is_complete=item.is_complete and not is_cut))


def _remembered(session: Session, feed: Feed, listed: Sequence[Listed]) -> list[KnownItem]:
    current = {one.marks.link for one in listed}
    renamed = {alias: one.marks.link for one in listed for alias in one.aliases - current}
    return [
        KnownItem(name, Marks(renamed.get(link, link), *rest), fresh)
        for name, (link, *rest), fresh in feeds.memory(session, feed.id)
    ]


def _resubmitted(
    listed: Sequence[Listed], known: Sequence[KnownItem], found: dict[int, KnownItem]
) -> dict[int, KnownItem]:
    """Links that were posted again, and papers' new versions."""
    matched = {entry.identity for entry in found.values()}
    by_link = {
        entry.marks.link: entry for entry in known if entry.marks.link and entry.identity not in matched
    }
    return {
        at: by_link[one.marks.link]
        for at, one in enumerate(listed)
        if at not in found and one.item.form in _NAMED_BY_LINK and one.marks.link in by_link
    }


def _earlier_names(session: Session, new: Sequence[Listed]) -> set[str]:
    """An article stored under a feed's link to it keeps that identity, by which chats have received it."""
    links = {one.listed_link for one in new} - {""}
    return articles.identities_among(session, links) if links else set()


def _update_details(
    session: Session,
    feed: Feed,
    pairs: list[tuple[KnownItem, Listed]],
    policies: set[PagePolicy],
    now: datetime,
) -> None:
    """Votes keep coming, and a transcript may follow its episode. Neither makes a new version."""
    since = (now - BRIEFABLE).timestamp()
    recent = {entry.identity: one.item for entry, one in pairs if entry.fresh_at >= since}
    articles.set_points(session, feed.id, {name: item.points for name, item in recent.items() if item.points})
    offered = {name: item.transcript_url for name, item in recent.items() if item.transcript_url}
    if offered and policies != {PagePolicy.NEVER}:
        scrubber = Scrubber(feed.url, feed.headers)
        urls = {name: link for name, url in offered.items() if (link := _link(scrubber.link(url)))}
        articles.want_transcripts(session, feed.id, urls, now)


def _aliases(link: str, feed_url: str, scrubber: Scrubber) -> frozenset[str]:
    """Which parameters count as secrets differs between releases, and that must not make an item new."""
    if "?" not in link or not (scrubber.is_private or scrubber.without_parameters(link) != link):
        return frozenset()
    parts, kept = urlsplit(link), urlsplit(scrubber.without_parameters(link)).query.split("&")
    pairs = parts.query.split("&")
    copied = [pair for pair in pairs if pair not in kept or pair.split("=", 1)[-1] in feed_url]
    copied = sorted(copied, key=len, reverse=True)[:_MOST_COPIED_PARAMETERS]
    choices = (dropped for size in range(len(copied) + 1) for dropped in combinations(copied, size))
    queries = ("&".join(pair for pair in pairs if pair not in dropped) for dropped in choices)
    return frozenset(identity.identity_of(urlunsplit(parts._replace(query=query))) for query in queries)


def _scrubbed(one: Listed, feed: Feed, scrubber: Scrubber) -> Listed:
    item, link = one.item, scrubber.link(one.item.url)
    item = replace(item, url=link, title=scrubber.text(item.title), text=scrubber.text(item.text))
    if item.form:
        # A paid show's recordings have addresses that are the subscriber's own.
        file_url = "" if scrubber.is_private or feed.headers else _link(scrubber.link(item.file_url))
        item = replace(
            item,
            url=file_url or link,
            publisher=scrubber.text(item.publisher),
            discussion_url=_link(scrubber.link(item.discussion_url)),
            transcript_url=_link(scrubber.link(item.transcript_url)),
        )
    return replace(one, item=item, has_own_page=one.has_own_page and bool(link))


def _revise(
    session: Session,
    feed: Feed,
    pairs: list[tuple[KnownItem, Listed]],
    policies: set[PagePolicy],
    now: datetime,
) -> int:
    """Brings stored articles in line with their changed items. Returns how many have a new version."""
    redated = {entry.identity for entry, one in pairs if entry.marks.dated != one.marks.dated}
    # A new date hints at an edit on the page, unless the feed stamps all of its items anew.
    if len(redated) > max(1, len(pairs) / 2):
        redated.clear()
    changed = {
        entry.identity: (entry.marks, one)
        for entry, one in pairs
        if entry.identity in redated or _substance(entry.marks) != _substance(one.marks)
    }
    updated = 0
    for article in articles.by_identity(session, feed.id, changed) if changed else ():
        before, one = changed[article.identity]
        one = _scrubbed(one, feed, Scrubber(feed.url, feed.headers))
        item = one.item
        if before.link != one.marks.link:
            article.url = item.url
        rereads = article.from_page and policies != {PagePolicy.NEVER}
        # A feed that has come to carry less must not take away text that we have.
        is_less = (
            not item.is_complete and article.extent == Extent.FULL and len(item.text) < len(article.text)
        )
        if rereads or is_less or not item.text or before.text == one.marks.text:
            updated += settle(session, article, item.title, article.text, article.extent, now)
        else:
            extent = Extent.FULL if article.extent == Extent.FULL else _extent(item)
            updated += settle(session, article, item.title, item.text, extent, now)
            article.from_page = False
        may_read = article.page_tries < MOST_PAGE_READS and not pause_left(article.page_problem, now)
        if may_read and not article.transcript_url and (rereads or _wants_page(one, policies)):
            article.page_due_at = now
    return updated


def _substance(marks: Marks) -> tuple[str, ...]:
    return marks.link, marks.title, marks.text


def _wants_page(one: Listed, policies: set[PagePolicy]) -> bool:
    """Chats share an article, so its page is read if any of them wants that."""
    if one.item.transcript_url:
        return bool(policies - {PagePolicy.NEVER})
    is_wanted = PagePolicy.ALWAYS in policies or (PagePolicy.AUTO in policies and not one.item.is_complete)
    return one.has_own_page and is_wanted


def _row(
    feed: Feed, name: str, item: Item, fresh_at: datetime, now: datetime, *, reads_page: bool
) -> dict[str, Any]:
    return text_fields(item.title, item.text) | {
        "feed_id": feed.id,
        "identity": name,
        "url": item.url,
        "extent": _extent(item),
        "stage": Stage.PAGE if reads_page else Stage.TEXT,
        "page_due_at": now if reads_page else None,
        "published": credible(item.published, now) or now,
        "seen_at": now,
        "fresh_at": fresh_at,
        "form": item.form,
        "publisher": item.publisher,
        "discussion_url": item.discussion_url,
        "points": item.points,
        "seconds": item.seconds,
        "transcript_url": item.transcript_url,
    }


def _extent(item: Item) -> Extent:
    return Extent.FULL if item.is_complete else Extent.EXCERPT if item.text else Extent.HEADLINE


def _link(url: str) -> str:
    link = clean_link(url)
    return link if len(link.encode()) <= LONGEST_URL else ""


def _page_of(url: str) -> str:
    return url.partition("#")[0]
