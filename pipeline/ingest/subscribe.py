"""Subscribes a chat to feeds. Nothing here touches the network."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from sqlmodel import Session

from config.errors import DaybriefError
from pipeline.http.privacy.scrubbing import Scrubber
from pipeline.ingest import poll_schedule
from pipeline.ingest.freshness import BRIEFABLE
from pipeline.sources.feed_address import FeedAddress
from storage.database import Database
from storage.queries.ingest import articles, feeds, subscriptions
from storage.queries.ingest.subscriptions import CHOICES
from storage.tables.articles import Extent
from storage.tables.chats import Chat
from storage.tables.feeds import Health, PagePolicy
from storage.tables.row import utc_now

MOST_FEEDS_A_CHAT = 10_000


@dataclass
class Subscribed:
    """Feed ids."""

    added: list[int] = field(default_factory=list)
    already: list[int] = field(default_factory=list)


def subscribe(db: Database, chat: Chat, sources: Iterable[FeedAddress]) -> Subscribed:
    """A feed that the chat follows already is left as it is. The first poll finds out what each URL holds."""
    with db.write() as session:
        return add(session, chat.id, list(sources))


def add(session: Session, chat_id: int, sources: list[FeedAddress]) -> Subscribed:
    followed = followed_keys(session, chat_id)
    result = Subscribed(already=[followed[source.key] for source in sources if source.key in followed])
    wanted = [source for source in sources if source.key not in followed]
    following = set(followed.values())
    if len(following) + len(wanted) > MOST_FEEDS_A_CHAT:
        raise DaybriefError("collect.too_many_feeds", limit=MOST_FEEDS_A_CHAT)
    once_removed = {feed.id for _, feed in subscriptions.removed(session, chat_id)}
    choices, read_before = {}, []
    for source, feed in zip(wanted, feeds.ensure(session, [s.new_feed() for s in wanted]), strict=True):
        if feed.id in following:
            result.already.append(feed.id)
        elif feed.id not in choices:
            is_private = feed.id not in once_removed and FeedAddress.of(feed).is_private
            choices[feed.id] = ({"local_only": True} if is_private else {}) | source.choices
            if name := source.choices.get("name"):  # Some lists name a feed by its URL.
                choices[feed.id]["name"] = Scrubber(source.url, source.headers).text(name)
            read_before += [feed.id] if feed.read_at else []
            if feed.status == Health.DISABLED:
                poll_schedule.revive(feed, utc_now())
    subscriptions.add(session, chat_id, choices)
    for feed_id in read_before:
        apply_page_policy(session, feed_id, utc_now())
    result.added = list(choices)
    return result


def followed_keys(session: Session, chat_id: int) -> dict[str, int]:
    """A chat's feeds, under the URL they were added by and the one they have moved to."""
    followed = [feed for _, feed in subscriptions.of_chat(session, chat_id)]
    return {key: feed.id for feed in followed for key in (feed.key, FeedAddress.of(feed).key)}


def copy_feeds(db: Database, from_chat: Chat, to_chat: Chat) -> Subscribed:
    """Names, weights, tags and the rest come along. The caller checks that one person runs both chats."""
    with db.write() as session:
        following = {feed.id for _, feed in subscriptions.of_chat(session, to_chat.id)}
        theirs = subscriptions.of_chat(session, from_chat.id)
        choices = {
            feed.id: subscription.model_dump(include=CHOICES, warnings=False)
            for subscription, feed in theirs
            if feed.id not in following
        }
        subscriptions.add(session, to_chat.id, choices)
    return Subscribed(list(choices), [feed.id for _, feed in theirs if feed.id in following])


def apply_page_policy(session: Session, feed_id: int, now: datetime) -> None:
    """Brings the pages that wait to be read in line with what the feed's chats now want."""
    policies = {subscription.pages for subscription in subscriptions.of_feed(session, feed_id)}
    if policies == {PagePolicy.NEVER}:
        articles.forgo_pages(session, feed_id)
    else:
        extents = list(Extent) if PagePolicy.ALWAYS in policies else [Extent.EXCERPT, Extent.HEADLINE]
        articles.want_pages(session, feed_id, extents, now - BRIEFABLE, now)
