"""The owners' commands: /chats, /invite and /channel."""

from dataclasses import replace

from bot.commands import membership
from bot.commands.chats.typed_values import tidy
from bot.commands.request import Request
from bot.messages.incoming import Sender
from bot.messages.message import Block, Button, Message, Span, paragraph
from config.errors import DaybriefError
from config.settings import PLATFORMS
from config.strings import say
from storage.queries.messaging import chats, notices, people
from storage.tables.chats import Standing

_MOST_LISTED = 100
_ANY_PLATFORM = " / ".join(name.title() for name in PLATFORMS)


def decision_buttons(language: str, chat_id: int) -> list[Button]:
    return [
        Button(say(language, f"chats.{word}"), f"chats {word} {chat_id}") for word in ("approve", "refuse")
    ]


def chats_command(request: Request) -> Message:
    request.require_owner_in_private()
    action, _, target = tidy(request.text).partition(" ")
    if action in ("approve", "refuse"):
        return _decide(request, target, Standing.ACTIVE if action == "approve" else Standing.REFUSED)
    if action == "demote":
        return _demote(request, target)
    return _listing(request, tidy(request.text))


def _listing(request: Request, words: str) -> Message:
    with request.app.db.read() as session:
        found = [chat for chat in chats.every(session) if words in chat.label.lower()]
        invites = people.open_invites(session, request.now)
    ordered = sorted(found, key=lambda chat: chat.standing != Standing.WAITING)
    shown = ordered if request.command_line else ordered[:_MOST_LISTED]
    lines = [[Span(f"{chat.label}: {request.say(f'chats.standing_{chat.standing}')}")] for chat in shown]
    owners = ", ".join(sorted(membership.owners(request.app.db, request.app.settings))) or "-"
    foot = request.say("chats.chats_foot", shown=len(shown), count=len(found), owners=owners, invites=invites)
    waiting = [chat for chat in shown if chat.standing == Standing.WAITING][:5]
    buttons = [
        [replace(b, label=f"{b.label} {chat.id}") for b in decision_buttons(request.chat.language, chat.id)]
        for chat in waiting
    ]
    fields = {"id", "platform", "address", "title", "standing", "paused"}
    data = [{name: getattr(chat, name) for name in sorted(fields)} for chat in found]
    return Message([Block(lines), paragraph(foot)], buttons, data=data)


def _decide(request: Request, target: str, standing: Standing) -> Message:
    with request.app.db.write() as session:
        chat = chats.named(session, target)
        if chat.id in (chats.TERMINAL_ID, request.chat.id):
            raise DaybriefError("chats.not_this_chat")
        membership.decide(session, chat, standing)
        if standing == Standing.ACTIVE:
            notices.post(session, "chats.you_are_in", once=f"{request.now:%F %R}", chat_id=chat.id)
    key = "chats.approved" if standing == Standing.ACTIVE else "chats.refused"
    return Message.of(request.say(key, chat=chat.label, id=chat.id), replaces=True)


def _demote(request: Request, person: str) -> Message:
    with request.app.db.write() as session:
        if person not in people.paired_owners(session):
            raise DaybriefError("chats.not_a_paired_owner", typed=person[:60])
        people.remove_owner(session, person)
    return Message.of(request.say("chats.demoted", person=person))


def invite(request: Request) -> Message:
    request.require_owner_in_private()
    kind, platforms = tidy(request.text), request.connected.chat_platforms
    if kind not in ("", "owner", "cancel"):
        raise DaybriefError("chats.invite_kinds")
    if kind == "owner" and not platforms:
        raise DaybriefError("chats.platform_offline", platform=_ANY_PLATFORM)
    lines, expires = [], request.now + membership.INVITE_LASTS
    with request.app.db.write() as session:
        if kind == "cancel":
            people.withdraw_invites(session)
            return Message.of(request.say("chats.invites_withdrawn"))
        code = "" if kind else people.new_invite(session, expires)
        for name, platform in platforms.items():
            lines.append(
                platform.invitation(code or people.new_invite(session, expires, name), request.chat.language)
            )
    key = "chats.owner_invitation" if kind else "chats.invitation"
    ways = [*map(paragraph, lines)] or [Block([[Span(f"/start {code}", style="code")]])]
    return Message([paragraph(request.say(key, days=membership.INVITE_LASTS.days)), *ways], personal=True)


def channel(request: Request) -> Message:
    """Nobody can talk to the bot in a Telegram channel, so it is set up from here."""
    request.require_owner_in_private()
    if not request.text:
        return Message.of(request.say("chats.ask_channel"), awaits="channel")
    connected = request.connected
    if not connected.chat_platforms:
        raise DaybriefError("chats.platform_offline", platform=_ANY_PLATFORM)
    found = (
        connected.wait_for(each.find_channel(request.text.strip()))
        for each in connected.chat_platforms.values()
    )
    if not (place := next(filter(None, found), None)):
        raise DaybriefError("chats.no_such_channel", typed=request.text[:60])
    with request.app.db.write() as session:
        added = membership.let_in(session, place, Sender(request.person), like=request.chat)
    buttons = [
        Button(request.say(f"chats.channel_{name}"), f"{name} --chat {added.id}")
        for name in ("start", "feeds", "settings", "brief")
    ]
    return Message.of(
        request.say("chats.channel_added", chat=added.label, id=added.id), buttons=[buttons[:2], buttons[2:]]
    )
