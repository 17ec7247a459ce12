"""/feeds: lists and searches a chat's feeds, and passes a single one on to be shown or edited."""

import math
from typing import Any

from bot.commands.feeds import edit
from bot.commands.feeds.health import state
from bot.commands.feeds.lookup import followed, label, matching, named
from bot.commands.request import Request
from bot.messages.message import Block, Button, Message, Span, in_rows
from pipeline.http.errors import problem_text
from pipeline.http.privacy.private_urls import shown_url
from pipeline.ingest.poll_schedule import success_rate
from storage.queries.ingest.subscriptions import TROUBLE, Followed

PAGE_SIZE = 10
_QUERY_BYTES = 32  # What a button has room for.


def feeds(request: Request) -> Message:
    everything, query = followed(request), request.text.strip()
    if change := edit.read_edit(request, everything, query):
        message, changed = edit.apply(request, change)
        message.data = [as_data(request, changed)]
        return message
    found = (named(everything, query) if query else []) or matching(request, everything, query)
    if query and len(found) == 1:
        message = edit.card(request, found[0])
    elif not found:
        message = Message.of(request.say("feeds.no_match" if everything else "feeds.none_yet"))
    else:
        message = _page(request, found, query)
    if request.command_line:
        message.data = [as_data(request, one) for one in found]
    return message


def as_data(request: Request, one: Followed) -> dict[str, Any]:
    subscription, feed = one
    return {
        "id": label(feed),
        "url": feed.url if request.private else shown_url(feed.url, in_private=False),
        "title": one.name,
        "status": feed.status,
        "problem": problem_text(feed.problem, "en") or None,
        "success_rate": success_rate(feed),
        "next_poll": feed.next_poll_at.isoformat(),
    } | {
        name: getattr(subscription, name)
        for name in ("weight", "starred", "tags", "max_age_days", "pages", "local_only")
    }


def _page(request: Request, found: list[Followed], query: str) -> Message:
    found = sorted(found, key=lambda one: (one.feed.status not in TROUBLE, one.name.casefold()))
    size = len(found) if request.command_line and not request.option("page") else PAGE_SIZE
    pages = math.ceil(len(found) / size)
    page = min(request.number("page") or 1, pages)
    shown = found[(page - 1) * size : page * size]
    troubled = sum(one.feed.status in TROUBLE for one in found)
    heading = [request.say("feeds.count", count=len(found))]
    heading += [request.say("feeds.in_trouble", count=troubled)] if troubled else []
    heading += [request.say("feeds.page", page=page, pages=pages)] if pages > 1 else []
    lines = []
    for one in shown:
        star = "★ " if one.subscription.starred else ""
        about = " · ".join(filter(None, [state(request, one.feed), ", ".join(one.subscription.tags)]))
        lines.append(
            [
                Span(label(one.feed), style="code"),
                Span(f" {star}{one.name}", style="bold"),
                Span(f" · {about}"),
            ]
        )
        if one.feed.problem:
            lines.append([Span(problem_text(one.feed.problem, request.chat.language), style="italic")])
    blocks = [Block(lines, title=[Span(" · ".join(heading))])]
    if request.command_line:
        return Message(blocks)
    buttons = in_rows([Button(one.name[:20], f"feeds {label(one.feed)}") for one in shown], 3)
    turns = [(key, to) for key, to in (("previous", page - 1), ("next", page + 1)) if 1 <= to <= pages]
    if turns and len(query.encode()) <= _QUERY_BYTES:
        buttons.append(
            [Button(request.say(f"feeds.{key}"), f"feeds --page {to} {query}".strip()) for key, to in turns]
        )
    elif page < pages:
        blocks.append(Block([[Span(request.say("feeds.add_page", page=page + 1))]]))
    return Message(blocks, buttons, replaces=True)
