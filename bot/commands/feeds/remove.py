"""/remove, and undoing it."""

import re

from bot.commands.feeds.lookup import followed, label, matching, named, which_one
from bot.commands.request import Request
from bot.messages.message import Button, Message, in_rows
from config.errors import DaybriefError
from storage.queries.ingest import subscriptions
from storage.queries.ingest.subscriptions import Followed

_UNDO = re.compile(r"(?:undo|撤销|恢复)(?:\s+f(\d{1,18}))?", re.IGNORECASE)
_OFFERED = 8
_NAMED = 5


def remove(request: Request) -> Message:
    typed = request.text.strip()
    if undo := _UNDO.fullmatch(typed):
        return _restore(request, int(undo[1]) if undo[1] else None)
    if not typed:
        return _ask(request)
    feeds = followed(request)
    each = [named(feeds, word) for word in typed.split()]
    found = named(feeds, typed)
    if not found and all(len(one) == 1 for one in each):
        return _remove(request, [one[0] for one in each])
    found = found or matching(request, feeds, typed)
    if len(found) == 1:
        return _remove(request, found)
    if not found:
        raise DaybriefError("feeds.no_match")
    if request.command_line:
        raise which_one(found)
    buttons = [Button(one.name[:30], f"remove {label(one.feed)}") for one in found[:_OFFERED]]
    return Message.of(which_one(found).text(request.chat.language), buttons=in_rows(buttons, 2))


def _remove(request: Request, chosen: list[Followed]) -> Message:
    with request.app.db.write() as session:
        gone = subscriptions.of_chat(session, request.chat.id, [one.feed.id for one in chosen])
        for subscription, _ in gone:
            subscriptions.remove(session, subscription, request.now)
    undo = f"remove undo {label(chosen[0].feed)}" if len(chosen) == 1 else "remove undo"
    text = request.say("feeds.removed", names=_listed([one.name for one in chosen]))
    return Message.of(text, buttons=[[Button(request.say("feeds.undo"), undo)]], replaces=True)


def _restore(request: Request, feed_id: int | None) -> Message:
    """That feed, or all that the latest removal took."""
    with request.app.db.write() as session:
        removed = subscriptions.removed(session, request.chat.id)
        chosen = [
            (row, feed)
            for row, feed in removed
            if (feed.id == feed_id if feed_id is not None else row.removed_at == removed[0][0].removed_at)
        ]
        if not chosen:
            raise DaybriefError("feeds.nothing_to_undo")
        subscriptions.add(session, request.chat.id, {feed.id: {} for _, feed in chosen})
    names = [row.choices["name"] or feed.title for row, feed in chosen]
    return Message.of(request.say("feeds.restored", names=_listed(names)), replaces=True)


def _ask(request: Request) -> Message:
    if request.command_line:
        raise DaybriefError("feeds.remove_what")
    with request.app.db.read() as session:
        removed = subscriptions.removed(session, request.chat.id)[:_OFFERED]
    buttons = [
        Button(
            request.say("feeds.restore", name=(row.choices["name"] or feed.title)[:24]),
            f"remove undo {label(feed)}",
        )
        for row, feed in removed
    ]
    return Message.of(request.say("feeds.remove_what"), buttons=in_rows(buttons, 2), awaits="remove")


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" (+{len(names) - _NAMED})" if len(names) > _NAMED else "")
