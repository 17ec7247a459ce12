"""/add and /import."""

from bot.commands.feeds.add_input import AddInput, add_listed, read_add_input
from bot.commands.feeds.health import failure_lines
from bot.commands.feeds.lookup import label
from bot.commands.feeds.packs import all_packs, pack_label
from bot.commands.request import Request
from bot.messages.message import Block, Button, Message, Span, in_rows, paragraph
from config.errors import DaybriefError
from pipeline.http.privacy.private_urls import shown_url
from pipeline.ingest.freshness import BRIEFABLE
from pipeline.ingest.poll_result import PollResult
from pipeline.ingest.subscribe import Subscribed, subscribe
from storage.queries.ingest import articles, subscriptions
from storage.tables.feeds import FeedKind

# More URLs than this are a list: they are subscribed to unseen, and the first poll finds out what each holds.
CHECKED_AT_ONCE = 10
_NAMED = 5
_REFUSALS_SHOWN = 10


def add(request: Request) -> Message:
    if not (request.text.strip() or request.uploads):
        packs = [Button(pack_label(request, name), f"add {name}") for name in all_packs()]
        return _ask(request, "feeds.add_what", "add", in_rows(packs, 2)[:5])
    wanted = read_add_input(request)
    subscribed, report = _subscribe(request, wanted)
    if not (subscribed.added or subscribed.already):
        name, error = wanted.refused[0] if wanted.refused else ("", DaybriefError("collect.not_a_url"))
        key = "feeds.none_added" if len(wanted.refused) > 1 else "feeds.not_added"
        raise DaybriefError(key, name=name, reason=error, count=len(wanted.refused))
    if subscribed.added and not request.command_line:
        is_list = len(subscribed.added) > CHECKED_AT_ONCE
        later = request.app.ingester.fetch(
            subscribed.added, request.progress, polled=report.polled, fresh_only=is_list
        )
        report.failures |= later.failures
        subscribed.added = [later.moved.get(feed_id, feed_id) for feed_id in subscribed.added]
    return _reply(request, wanted, subscribed, report)


def import_list(request: Request) -> Message:
    return (
        add(request)
        if request.text.strip() or request.uploads
        else _ask(request, "feeds.import_what", "import", [])
    )


def _ask(request: Request, key: str, command: str, buttons: list[list[Button]]) -> Message:
    if request.command_line:
        raise DaybriefError("feeds.needs_source", packs=", ".join(all_packs()))
    return Message.of(request.say(key), buttons=buttons, awaits=command)


def _subscribe(request: Request, wanted: AddInput) -> tuple[Subscribed, PollResult]:
    checked, subscribed, report = wanted.typed, Subscribed(), PollResult()
    if len(checked) > CHECKED_AT_ONCE:
        checked = [source for source in checked if source.url.lower().endswith((".opml", ".txt", ".csv"))]
        wanted.listed += [source for source in wanted.typed if source not in checked]
    if checked:
        examined = request.app.feed_checker.examine(request.chat, checked, request.progress)
        subscribed, report = examined.subscribed, examined.report
        wanted.refused += [
            (shown_url(source.url, in_private=request.private), error) for source, error in examined.refused
        ]
        add_listed(request, wanted, examined.listed)
    if wanted.listed:
        more = subscribe(request.app.db, request.chat, wanted.listed)
        subscribed.added += more.added
        subscribed.already += more.already
    subscribed.already = sorted(set(subscribed.already) - set(subscribed.added))
    return subscribed, report


def _reply(request: Request, wanted: AddInput, subscribed: Subscribed, report: PollResult) -> Message:
    with request.app.db.read() as session:
        added = subscriptions.of_chat(session, request.chat.id, subscribed.added)
        total = articles.count(session, subscribed.added)
        fresh = articles.count(session, subscribed.added, request.now - BRIEFABLE)
    lines = []
    if len(added) > _NAMED:
        lines.append(request.say("feeds.added_many", count=len(added)))
    else:
        for one in added:
            key = "feeds.added_listing" if one.feed.kind == FeedKind.LISTING else "feeds.added"
            lines.append(request.say(key, name=one.name))
    if subscribed.already:
        lines.append(request.say("feeds.already", count=len(subscribed.already)))
    if added and request.command_line:
        lines.append(request.say("feeds.fetch_next"))
    elif total:
        lines.append(request.say("feeds.articles_read", count=total, fresh=fresh))
    blocks = [paragraph("\n".join(lines) or request.say("feeds.already", count=len(subscribed.added)))]
    trouble = failure_lines(request, added, report.failures)
    for name, error in wanted.refused[:_REFUSALS_SHOWN]:
        trouble.append(
            [Span(request.say("feeds.not_added", name=name, reason=error.text(request.chat.language)))]
        )
    if len(wanted.refused) > _REFUSALS_SHOWN:
        trouble.append([Span(request.say("feeds.more_refused", count=len(wanted.refused) - _REFUSALS_SHOWN))])
    buttons = []
    if added and not request.command_line:
        target = f"feeds {label(added[0].feed)}" if len(added) == 1 else "feeds"
        buttons = [
            [Button(request.say("feeds.brief_now"), "brief"), Button(request.say("feeds.edit"), target)]
        ]
    data = {
        "added": [shown_url(one.feed.url, in_private=request.private) for one in added],
        "already": len(subscribed.already),
        "refused": [{"source": name, "reason": str(error)} for name, error in wanted.refused],
    }
    return Message([*blocks, Block(trouble)] if trouble else blocks, buttons, data=data)
