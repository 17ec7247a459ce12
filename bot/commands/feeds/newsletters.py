"""/newsletters: lists the senders in the owner's mail folder, and follows them."""

from bot.commands.request import Request
from bot.messages.message import Block, Button, Message, Span, in_rows, paragraph
from config.errors import DaybriefError
from pipeline.extract.plain_text import one_line
from pipeline.ingest.subscribe import followed_keys, subscribe
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.mail.mailbox import RECENT_DAYS, MailSender, recent_senders
from storage.queries.ingest import articles, subscriptions

_BUTTONS = 12
_CODE_LENGTH = 12  # An address may be too long for a button, which carries the start of its feed's key.
_LONGEST_NAME = 60


def newsletters(request: Request) -> Message:
    words = request.text.lower().replace(",", " ").replace("，", " ").split()
    if not words:
        request.require_owner_in_private()
    senders = recent_senders(request.app.settings)
    if not senders:
        raise DaybriefError("mail.no_senders", days=RECENT_DAYS)
    if not words:
        return _list(request, senders)
    if words in (["all"], ["全部"]):
        return _follow(request, senders)
    named = {name: sender for sender in senders for name in (sender.address, _code(sender))}
    if unknown := [word for word in words if word not in named]:
        raise DaybriefError("mail.unknown_sender", typed=unknown[0][:80], days=RECENT_DAYS)
    return _follow(request, [named[word] for word in words])


def _list(request: Request, senders: list[MailSender]) -> Message:
    with request.app.db.read() as session:
        keys = followed_keys(session, request.chat.id)
    others = [sender for sender in senders if FeedAddress.of_sender(sender.address).key not in keys]
    lines = [
        [Span(f"{'' if sender in others else '✓ '}{_name(sender)} "), Span(sender.address, style="code")]
        for sender in senders
    ]
    blocks = [Block(lines, [Span(request.say("mail.senders"))]), paragraph(request.say("mail.how_to_follow"))]
    # A button would act on the chat that it is pressed in.
    offered = [] if request.command_line or request.from_elsewhere else others[:_BUTTONS]
    buttons = [Button(_name(sender)[:30], f"newsletters {_code(sender)}") for sender in offered]
    data = [{"address": one.address, "name": _name(one), "followed": one not in others} for one in senders]
    return Message(blocks, in_rows(buttons, 3), data=data)


def _follow(request: Request, senders: list[MailSender]) -> Message:
    app, say = request.app, request.say
    subscribed = subscribe(app.db, request.chat, [FeedAddress.of_sender(one.address) for one in senders])
    failures = {}
    if subscribed.added and not request.command_line:
        failures = app.ingester.fetch(subscribed.added, request.progress).failures
    with app.db.read() as session:
        added = subscriptions.of_chat(session, request.chat.id, subscribed.added)
        count = articles.count(session, subscribed.added)
    names = {FeedAddress.of_sender(sender.address).key: _name(sender) for sender in senders}
    lines = [say("feeds.added", name=names[one.feed.key]) for one in added]
    if subscribed.already:
        lines.append(say("feeds.already", count=len(subscribed.already)))
    if added:
        lines.append(say("feeds.fetch_next") if request.command_line else say("mail.read", count=count))
    lines += dict.fromkeys(error.text(request.chat.language) for error in failures.values())
    data = {"added": [one.feed.url for one in added], "already": len(subscribed.already)}
    return Message.of("\n".join(lines), data=data)


def _name(sender: MailSender) -> str:
    return one_line(sender.name)[:_LONGEST_NAME] or sender.address.rpartition("@")[2]


def _code(sender: MailSender) -> str:
    return FeedAddress.of_sender(sender.address).key[:_CODE_LENGTH].lower()
