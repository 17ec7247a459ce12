"""Finds a chat's feeds by what people call them: an id, a name, a URL, a tag or a state."""

import re
from contextlib import suppress

from bot.commands.chats.typed_values import tidy
from bot.commands.request import Request
from config.errors import DaybriefError
from pipeline.http.privacy.private_urls import shown_url
from pipeline.http.urls import link_key
from pipeline.sources.feed_address import FeedAddress
from storage.queries.ingest import subscriptions
from storage.queries.ingest.subscriptions import TROUBLE, Followed
from storage.tables.feeds import Feed

_SUGGESTIONS = 25
_TROUBLE_WORDS = ("trouble", "broken", "有问题", "异常")


def label(feed: Feed) -> str:
    return f"f{feed.id}"


def followed(request: Request) -> list[Followed]:
    with request.app.db.read() as session:
        return subscriptions.of_chat(session, request.chat.id)


def named(feeds: list[Followed], typed: str) -> list[Followed]:
    """The feeds that the words name exactly."""
    words = tidy(typed)
    if number := re.fullmatch(r"f(\d{1,18})", words):
        with_id = [one for one in feeds if one.feed.id == int(number[1])]
        if with_id:
            return with_id
    if with_name := [one for one in feeds if tidy(one.name) == words]:
        return with_name
    with suppress(DaybriefError):
        source = FeedAddress.typed(typed)
        key = link_key(source.url)
        exact = [one for one in feeds if source.key == one.feed.key or source.url == one.feed.url]
        return exact or [one for one in feeds if link_key(one.feed.url) == key]
    return []


def matching(request: Request, feeds: list[Followed], typed: str) -> list[Followed]:
    """The feeds that have all the words. What is not shown is not searched, or it could be guessed at."""
    words = tidy(typed).removeprefix("#").split()
    if len(words) == 1 and words[0] in _TROUBLE_WORDS:
        return [one for one in feeds if one.feed.status in TROUBLE]

    def has_all(one: Followed) -> bool:
        url = shown_url(one.feed.url, in_private=request.private)
        about = [one.name, one.feed.title, url, one.feed.status, *one.subscription.tags]
        text = tidy(" ".join(about))
        return all(word in text for word in words)

    return list(filter(has_all, feeds)) if words else feeds


def which_one(found: list[Followed]) -> DaybriefError:
    names = ", ".join(f"{label(one.feed)} {one.name}" for one in found[:5])
    return DaybriefError("feeds.which", count=len(found), names=names)


def suggest(request: Request) -> list[tuple[str, str]]:
    found = matching(request, followed(request), request.text)
    return [(one.name, label(one.feed)) for one in found[:_SUGGESTIONS]]
