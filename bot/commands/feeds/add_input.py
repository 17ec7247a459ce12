"""Reads what was typed and uploaded with /add into sources."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bot.commands.feeds.options import CHOICES, read_name
from bot.commands.feeds.packs import pack_named
from bot.commands.request import Request
from config.errors import DaybriefError
from pipeline.http.privacy.private_urls import MASK
from pipeline.sources.feed_address import FeedAddress, basic_auth
from pipeline.sources.opml import ListedFeed, read_list

_BETWEEN_WORDS = re.compile(r"[\s，；、]+|[,;](?=https?://)")
_HEADER = re.compile(r"([A-Za-z][\w-]*) ?[:：] ?([ -~]+)", re.ASCII)
# httpx sets these itself, and another value would break or misdirect the request.
_OUR_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding"}


@dataclass
class AddInput:
    typed: list[FeedAddress] = field(default_factory=list)
    listed: list[FeedAddress] = field(default_factory=list)
    refused: list[tuple[str, DaybriefError]] = field(default_factory=list)  # Each under a name fit to show.


def read_add_input(request: Request) -> AddInput:
    wanted, headers, choices = AddInput(), read_headers(request), _choices(request)
    documents = [(upload.name, upload.content) for upload in request.uploads]
    for word in dict.fromkeys(filter(None, _BETWEEN_WORDS.split(request.text))):
        if pack := pack_named(word, request.chat.language):
            documents.append((word, pack.read_bytes()))
            continue
        try:
            wanted.typed.append(FeedAddress.typed(word, headers, request.option("selector"), **choices))
        except DaybriefError as error:
            wanted.refused.append((_without_secrets(request, word), error))
    if headers and (documents or len({source.host for source in wanted.typed}) > 1):
        raise DaybriefError("feeds.one_host")
    for name, content in documents:
        try:
            add_listed(request, wanted, read_list(content))
        except DaybriefError as error:
            wanted.refused.append((name, error))
    return wanted


def add_listed(request: Request, wanted: AddInput, feeds: Iterable[ListedFeed]) -> None:
    chosen = {key: value for key, value in _choices(request).items() if key != "name"}
    for feed in feeds:
        # Exporters put the URL where a feed has no title, and a URL may hold a secret.
        is_url = "://" in feed.title or (re.search("[/?=]", feed.title) and feed.title in feed.url)
        title = "" if is_url else feed.title
        choices: dict[str, Any] = chosen | {
            "name": read_name(title),
            "tags": list(dict.fromkeys([*feed.tags, *chosen.get("tags", [])])),
        }
        try:
            wanted.listed.append(
                FeedAddress.typed(feed.url, **{key: value for key, value in choices.items() if value})
            )
        except DaybriefError as error:
            wanted.refused.append((read_name(title) or _without_secrets(request, feed.url), error))


def read_headers(request: Request) -> dict[str, str]:
    login = request.option("auth")
    headers = basic_auth(login if ":" in login else login.replace("：", ":", 1)) if login else {}
    for line in filter(None, map(str.strip, re.split(r"\n| \| ", request.option("header")))):
        found = _HEADER.fullmatch(line)
        if not found or found[1].lower() in _OUR_HEADERS:
            raise DaybriefError("feeds.bad_header")
        headers[found[1].lower()] = found[2].strip()
    return headers


def _without_secrets(request: Request, address: str) -> str:
    """What is not a URL may still be most of one."""
    place = re.split(r"[?#]", re.sub(r"^[^?#]*@", "", address))[0]
    return (place if request.private else place.split("//", 1)[-1].partition("/")[0] or MASK)[:30]


def _choices(request: Request) -> dict[str, Any]:
    given = [choice for choice in CHOICES if request.flag(choice.name)]
    return {choice.field: choice.is_switch or choice.read(request.option(choice.name)) for choice in given}
