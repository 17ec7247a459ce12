"""Shows one subscription, and changes it by button or by typed words."""

import re
from dataclasses import dataclass
from functools import partial
from itertools import islice

from bot.commands.feeds.health import ago, span_of_time, state
from bot.commands.feeds.lookup import label, matching, named, which_one
from bot.commands.feeds.options import CHOICES, HEAVIEST, LIGHTEST, Choice
from bot.commands.request import Request
from bot.commands.spec import Role
from bot.messages.message import Block, Button, Message, Span
from config.errors import DaybriefError
from pipeline.http.errors import pause_left, problem_text
from pipeline.http.privacy.private_urls import shown_url
from pipeline.ingest import poll_schedule
from pipeline.ingest.subscribe import apply_page_policy
from storage.queries.ingest import subscriptions
from storage.queries.ingest.subscriptions import TROUBLE, Followed
from storage.tables.feeds import FeedKind, Health, PagePolicy

_REVIVE = "revive|retry|enable|恢复|重试"
_VERB = re.compile(
    rf"(?<= )({'|'.join([_REVIVE, *(choice.words for choice in CHOICES)])})(?:[\s:：=]+|$|(?<![a-z]))",
    re.IGNORECASE,
)
_LONGEST_EDIT = 3000


@dataclass(frozen=True)
class Edit:
    target: Followed
    choice: Choice | None  # None revives the feed.
    value: str


def read_edit(request: Request, feeds: list[Followed], typed: str) -> Edit | None:
    """Such as "f12 weight 2". None if the words are a search: "Morning Star" may well be a feed's name."""
    if not typed or named(feeds, typed):
        return None
    typed = " ".join(typed[:_LONGEST_EDIT].split())
    verbs = list(islice(_VERB.finditer(typed), 4))
    is_search = bool(matching(request, feeds, typed))
    for find in (named,) if is_search else (named, partial(matching, request)):
        for verb in verbs:
            if targets := find(feeds, typed[: verb.start()]):
                if len(targets) > 1:
                    raise which_one(targets)
                choice = next((c for c in CHOICES if re.fullmatch(c.words, verb[1], re.IGNORECASE)), None)
                return Edit(targets[0], choice, typed[verb.end() :])
    if not is_search and (verbs or named(feeds, typed.partition(" ")[0])):
        raise DaybriefError("feeds.no_match" if verbs else "feeds.bad_edit")
    return None


def apply(request: Request, edit: Edit) -> tuple[Message, Followed]:
    request.require(Role.ADMIN)
    choice, feed_id = edit.choice, edit.target.feed.id
    if choice and not (edit.value or choice.is_switch):
        if request.command_line:
            raise DaybriefError(f"feeds.ask_{choice.name}", name=edit.target.name)
        question = request.say(f"feeds.ask_{choice.name}", name=edit.target.name)
        return Message.of(question, awaits=f"feeds f{feed_id} {choice.name}"), edit.target
    value = choice.read(edit.value) if choice else None
    with request.app.db.write() as session:
        for subscription, feed in subscriptions.of_chat(session, request.chat.id, [feed_id]):
            if choice:
                setattr(subscription, choice.field, value)
            elif feed.status in TROUBLE and not pause_left(feed.problem, request.now):
                poll_schedule.revive(feed, request.now)
            if isinstance(value, PagePolicy):
                apply_page_policy(session, feed_id, request.now)
    if choice is None:
        feed_id = request.app.ingester.fetch([feed_id], request.progress).moved.get(feed_id, feed_id)
    with request.app.db.read() as session:
        changed = subscriptions.of_chat(session, request.chat.id, [feed_id])
    if not changed:
        raise DaybriefError("feeds.no_match")
    return card(request, changed[0]), changed[0]


def card(request: Request, one: Followed) -> Message:
    subscription, feed = one
    say = request.say
    health = [state(request, feed)]
    if feed.last_item_at:
        health.append(say("feeds.last_item", ago=ago(request, feed.last_item_at)))
    if feed.status != Health.DISABLED:
        wait = span_of_time(request, (feed.next_poll_at - request.now).total_seconds())
        health.append(say("feeds.next_poll", time=wait))
    age = subscription.max_age_days
    lines = [
        " · ".join(health),
        problem_text(feed.problem, request.chat.language),
        say("feeds.is_listing", selector=feed.selector or say("feeds.auto"))
        if feed.kind == FeedKind.LISTING
        else "",
        say("feeds.has_login") if feed.headers else "",
        say(
            "feeds.choices",
            weight=f"{subscription.weight:g}",
            star=say("feeds.on" if subscription.starred else "feeds.off"),
            tags=", ".join(subscription.tags) or say("feeds.none"),
            age=span_of_time(request, age * 86400) if age else say("feeds.none"),
            pages=say(f"feeds.{subscription.pages}"),
            local=say("feeds.on" if subscription.local_only else "feeds.off"),
        ),
    ]
    spans = [[Span(line)] for text in lines if text for line in text.split("\n")]
    title = [Span(label(feed), style="code"), Span(f" {one.name}")]
    block = Block([[Span(shown_url(feed.url, in_private=request.private), style="code")], *spans], title)
    return Message([block], [] if request.command_line else _buttons(request, one), replaces=True)


def _buttons(request: Request, one: Followed) -> list[list[Button]]:
    """Each sets a value rather than toggles one, so pressing an old message's button does what it says."""
    subscription, feed = one

    def button(key: str, words: str) -> Button:
        return Button(request.say(f"feeds.do_{key}"), f"feeds {label(feed)} {words}")

    lighter, heavier = max(LIGHTEST, subscription.weight / 2), min(HEAVIEST, subscription.weight * 2)
    star, local = (("off" if on else "on") for on in (subscription.starred, subscription.local_only))
    return [
        [
            button(f"star_{star}", f"star {star}"),
            button("lighter", f"weight {lighter:.3g}"),
            button("heavier", f"weight {heavier:.3g}"),
        ],
        [button(name, name) for name in ("name", "tags", "age")],
        [
            button(f"pages_{policy}", f"pages {policy}")
            for policy in PagePolicy
            if policy != subscription.pages
        ],
        [
            button(f"local_{local}", f"local {local}"),
            *([button("revive", "revive")] if feed.status in TROUBLE else []),
        ],
        [
            Button(request.say("feeds.do_remove"), f"remove {label(feed)}"),
            Button(request.say("feeds.all"), "feeds"),
        ],
    ]
