"""/deliver: adds, lists, tests and removes a chat's destinations. No reply repeats what was typed."""

import asyncio
import secrets

from bot.commands.chats.settings import next_briefing_line
from bot.commands.news.layout import Layout
from bot.commands.request import Request
from bot.commands.schedule import next_times
from bot.commands.spec import Role
from bot.delivery.copies import sender_for
from bot.messages.message import Block, Button, Message, Span, paragraph
from bot.messages.platform import Delivery, OutcomeUnknown, Rejected, TryLater
from config.errors import DaybriefError
from storage.queries.messaging import chats, destinations, messages
from storage.tables.messages import Destination

MOST_DESTINATIONS = 20


def deliver(request: Request) -> Message:
    typed = request.text.strip()
    if not request.private:
        key = "destinations.seen_by_group" if "://" in typed else "destinations.private_only"
        raise DaybriefError(key, id=request.chat.id)
    with request.app.db.read() as session:
        known = list(destinations.of_chat(session, request.chat.id))
    action, _, which = typed.partition(" ")
    match action.lower():
        case "" | "list" | "列表":
            return _list(request, known)
        case "test" | "测试":
            return _test(request, _named(known, which.strip()))
        case "remove" | "删除":
            return _remove(request, _named(known, which.strip()))
        case "add" | "添加":
            typed = which.strip()
    return _add(request, known, typed.strip("<>\"'“”"))


def _named(known: list[Destination], which: str) -> Destination:
    found = [each for each in known if which in (str(each.id), each.url, "")]
    if len(found) != 1:
        raise DaybriefError("destinations.which" if known else "destinations.none")
    return found[0]


def _list(request: Request, known: list[Destination]) -> Message:
    with request.app.db.read() as session:
        waiting = {each.id: len(messages.unsent(session, each.chat_id, each.id)) for each in known}
    blocks = []
    for each in known:
        when = each.sent_at and Layout(request.chat).date(each.sent_at, "time")
        notes = [
            request.say("destinations.last_sent", when=when) if when else request.say("destinations.unused")
        ]
        if waiting[each.id]:
            notes.append(request.say("destinations.waiting", count=waiting[each.id]))
        if each.trouble:
            notes.append(request.say("destinations.trouble", reason=each.trouble))
        blocks.append(
            Block([[Span(note)] for note in notes], [Span(each.label)], buttons=_buttons(request, each))
        )
    data = [{"id": d.id, "name": d.name, "waiting": waiting[d.id], "trouble": d.trouble} for d in known]
    return Message(blocks or [paragraph(request.say("destinations.none"))], data=data)


def _add(request: Request, known: list[Destination], url: str) -> Message:
    request.require(Role.ADMIN)
    chat, name = request.chat, sender_for(url).name
    if not (destination := next((each for each in known if each.url == url), None)):
        if len(known) >= MOST_DESTINATIONS:
            raise DaybriefError("destinations.too_many", most=MOST_DESTINATIONS)
        with request.app.db.write() as session:
            session.add(destination := Destination(chat_id=chat.id, url=url, name=name))
            if chat.id == chats.TERMINAL_ID and not known:  # Its schedule starts now.
                chats.change(session, chat, **next_times(chat, request.now))
    lines = [request.say("destinations.added", destination=destination.label), next_briefing_line(request)]
    if request.person.partition(":")[0] in request.connected.chat_platforms:
        lines.append(request.say("destinations.delete_message"))
    data = {"id": destination.id, "name": name}
    return Message.of("\n".join(lines), buttons=[_buttons(request, destination)[:1]], data=data)


def _test(request: Request, destination: Destination) -> Message:
    """Sent at once and never queued, so that the reply can say what happened."""
    title, text = request.say("destinations.test_title"), request.say("destinations.test_text")
    message = Message([Block([[Span(text)]], [Span(title)])])
    delivery = Delivery("", request.chat.language, secrets.token_hex(8), 0, {})
    try:
        asyncio.run(sender_for(destination.url).send(message, delivery))
    except (TryLater, Rejected, OutcomeUnknown) as error:
        reason = str(error) or request.say("destinations.no_answer")
        raise DaybriefError(
            "destinations.test_failed", destination=destination.label, reason=reason
        ) from None
    with request.app.db.write() as session:
        destinations.change(session, destination.id, trouble="")
    return Message.of(request.say("destinations.tested", destination=destination.label))


def _remove(request: Request, destination: Destination) -> Message:
    request.require(Role.ADMIN)
    with request.app.db.write() as session:
        messages.drop_unsent(session, destination.chat_id, destination.id)
        session.delete(destination)
    return Message.of(request.say("destinations.removed", destination=destination.label))


def _buttons(request: Request, destination: Destination) -> list[Button]:
    return [
        Button(
            request.say(f"destinations.button_{action}", id=destination.id),
            f"deliver {action} {destination.id}",
        )
        for action in ("test", "remove")
    ]
