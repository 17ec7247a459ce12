"""/start: language, time zone and feeds, and then the first briefing."""

import re
from dataclasses import replace
from pkgutil import resolve_name

from bot.commands import membership
from bot.commands.chats.preferences import BY_NAME, apply
from bot.commands.chats.settings import next_briefing_line, prompt
from bot.commands.chats.zones import zone_label
from bot.commands.request import Request
from bot.commands.spec import Role
from bot.messages.message import Button, Message, in_rows, paragraph, with_commands
from config.errors import DaybriefError
from pipeline.ingest.subscribe import copy_feeds
from pipeline.sources.feed_address import FeedAddress
from storage.queries.ingest import subscriptions
from storage.queries.messaging import chats
from storage.queries.reader import listings
from storage.tables.chats import Chat
from storage.tables.feeds import Health

_PACKS = ("world", "tech", "ai")
_MOST_COPY_BUTTONS = 4


def start(request: Request) -> Message:
    step, answer = [*request.text.split(maxsplit=1), "", ""][:2]
    # Someone who pastes feeds has skipped ahead, whatever was asked.
    if request.uploads or (step == "feeds" and answer) or re.search(r"://|\w\.[a-z]{2,}\b", answer):
        return _finish(request, _run(request, "add", answer))
    if step == "language" and answer:
        apply(request, BY_NAME["language"].read(answer))
        return _ask_zone(request)
    if step == "zone" and answer:
        apply(request, BY_NAME["zone"].read(answer))
        return _ask_feeds(request)
    if step == "feeds":
        return _ask_feeds(request)
    if step == "copy":
        return _finish(request, _copy(request, answer))
    if step == "done":
        return _finish(request, Message())
    return _welcome(request)


def _welcome(request: Request) -> Message:
    question = prompt(request, BY_NAME["language"], "start")
    opening = [paragraph(request.say("chats.welcome"))]
    with request.app.db.read() as session:
        is_reachable = request.private or any(chat.private for chat in chats.runs(session, request.person))
    if request.role is Role.OWNER and not is_reachable:
        opening.append(paragraph(request.say("chats.owner_in_private")))
    return replace(question, blocks=[*opening, *question.blocks])


def _ask_zone(request: Request) -> Message:
    question = prompt(request, BY_NAME["zone"], "start")
    keep = Button(request.say("chats.keep_zone", zone=zone_label(request.chat.zone)), "start feeds")
    return replace(question, buttons=[[keep], *question.buttons])


def _ask_feeds(request: Request) -> Message:
    rows = [
        [
            Button(f"{request.say(f'chats.pack_{pack}')} · {name}", f"start feeds {pack}-{code}")
            for pack in _PACKS
        ]
        for code, name in (("en", "EN"), ("zh", "中文"))
    ]
    with request.app.db.read() as session:
        others = [chat for chat in _own_chats(request) if chats.has_feeds(session, chat.id)]
        has_feeds = chats.has_feeds(session, request.chat.id)
    copies = [
        # A group is not told what its admin's other chats are called.
        Button(
            request.say(
                "chats.copy_from", chat=chat.label if request.private else f"{chat.id} ({chat.platform})"
            ),
            f"start copy {chat.id}",
        )
        for chat in others[:_MOST_COPY_BUTTONS]
    ]
    rows += in_rows(copies, 2)
    if has_feeds:
        rows.append([Button(request.say("chats.keep_feeds"), "start done")])
    return Message.of(request.say("chats.ask_feeds"), buttons=rows, awaits="start feeds", replaces=True)


def _own_chats(request: Request) -> list[Chat]:
    """For an owner, the terminal's too, and those run by the owners on any platform."""
    is_owner = request.role is Role.OWNER
    people = [
        request.person,
        *sorted(membership.owners(request.app.db, request.app.settings) if is_owner else ()),
    ]
    with request.app.db.read() as session:
        run = [chat for person in people for chat in chats.runs(session, person)]
        if request.chat.id == chats.TERMINAL_ID:
            run = list(chats.every(session))
        elif is_owner:
            run.insert(0, chats.terminal(session))
    return list({chat.id: chat for chat in run if chat.id != request.chat.id}.values())


def _copy(request: Request, typed: str) -> Message:
    source = next((chat for chat in _own_chats(request) if typed in (str(chat.id), chat.address)), None)
    if source is None or not _still_runs(request, source):
        raise DaybriefError("chats.cannot_copy")
    with request.app.db.read() as session:
        feeds = [followed.feed for followed in subscriptions.of_chat(session, source.id)]
    # Another admin may have added them, and a private chat's /export would spell their secrets out.
    may_be_anothers = not source.private and request.role < Role.OWNER
    if may_be_anothers and any(FeedAddress.of(feed).is_private for feed in feeds):
        raise DaybriefError("chats.cannot_copy_secrets")
    copy_feeds(request.app.db, source, request.chat)
    return Message.of(request.say("chats.copied", count=len(feeds)))


def _still_runs(request: Request, chat: Chat) -> bool:
    if chat.private or request.role is Role.OWNER:
        return True
    connected = request.connected
    return connected.wait_for(
        connected.chat_platform(chat.platform).is_admin(chat.address, request.person, {})
    )


def _finish(request: Request, added: Message) -> Message:
    with request.app.db.read() as session:
        followed = subscriptions.of_chat(session, request.chat.id)
        # The service's own round may have got to the new feeds first, and not be done.
        is_under_way = listings.count_unfinished(session, request.chat.id)
    if added.failed or not followed:
        return replace(added if added.blocks else _ask_feeds(request), awaits="start feeds")
    if request.from_elsewhere:  # A briefing goes to that chat, and would take these remarks with it.
        closing = paragraph(request.say("chats.set_up_there", next=next_briefing_line(request)))
        return Message([*added.blocks, closing], [[Button(request.say("chats.channel_brief"), "brief")]])
    polled = [each.feed.id for each in followed if each.feed.status != Health.NEW]
    if is_under_way or len(polled) < len(followed):
        request.app.ingester.fetch(
            [each.feed.id for each in followed],
            request.progress,
            polled=polled,
            fresh_only=True,
        )
    briefing = _run(replace(request, options={}), "brief", "")
    closing = with_commands(request.say("chats.all_set", next=next_briefing_line(request)))
    return replace(briefing, blocks=[*added.blocks, *briefing.blocks, closing])


def _run(request: Request, name: str, text: str) -> Message:
    message: Message = resolve_name(request.commands[name].handler)(replace(request, text=text))
    return message
