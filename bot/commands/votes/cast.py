"""/like and /dislike."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.commands.news.reference import is_link, open_news, story_named, words_of
from bot.commands.request import Request
from bot.commands.votes.listing import list_votes
from bot.delivery import receipts
from bot.messages.message import Block, Button, Message, Span, Subject, in_rows
from bot.messages.rendering import label
from config.errors import DaybriefError
from pipeline.briefing.chat_news import ChatNews
from pipeline.briefing.entry import story_label
from pipeline.http.urls import clean_link, typed_url
from pipeline.ingest.identity import identity_of
from storage.queries.ingest import articles
from storage.queries.reader import listings, votes
from storage.tables.briefings import VoteKind

MOST_AT_ONCE = 500
_MOST_SHOWN = 10
_MOST_CHOICES = 25


class _Target(NamedTuple):
    article_id: int
    title: str
    url: str
    story_id: int | None


def like(request: Request) -> Message:
    return _vote(request, VoteKind.LIKE)


def dislike(request: Request) -> Message:
    return _vote(request, VoteKind.DISLIKE)


def choose(request: Request) -> Message:
    """For a briefing's buttons. They stand under its last part, and are about all of it."""
    with request.app.db.read() as session:
        latest = receipts.latest_numbered(session, request.chat.id)
    is_latest = all(subject in latest for subject in request.subjects)
    if not (shown := [s for s in (latest if is_latest else request.subjects) if s.number]):
        raise DaybriefError("news.stale_button")
    return _choices(request, VoteKind.DISLIKE if request.text == VoteKind.DISLIKE else VoteKind.LIKE, shown)


def _vote(request: Request, kind: VoteKind) -> Message:
    if not request.text.strip():
        shown = {s.story_id: s for s in request.subjects if request.is_reply and s.story_id}
        if len(shown) > 1 and not request.flag("remove"):
            return _choices(request, kind, list(shown.values()))
        if len(shown) != 1:
            return list_votes(request)
    targets, unknown = _targets(request)
    chat_id, article_ids = request.chat.id, [target.article_id for target in targets]
    with request.app.db.write() as session:
        if not request.flag("remove"):
            votes.cast(session, chat_id, request.person, kind, article_ids, request.now)
        elif cast := votes.on_articles(session, chat_id, request.person, [kind], article_ids):
            votes.remove(session, cast)
        else:
            raise DaybriefError("votes.not_cast")
    return _confirmation(request, kind, targets, unknown)


def _targets(request: Request) -> tuple[list[_Target], list[str]]:
    """One for each story, and the links that the chat has no article for."""
    words = [w for part in request.text.split() for w in ([part] if "/" in part else words_of(part))]
    if len(words) > MOST_AT_ONCE:
        raise DaybriefError("votes.too_many", most=MOST_AT_ONCE)
    links = [clean_link(typed_url(word)) for word in words if is_link(word)]
    story_ids = [story_named(request, word) for word in words or [""] if not is_link(word)]
    with open_news(request) as chat_news:
        linked = {url: _linked(chat_news, url) for url in links}
        entries = [chat_news.headline(story_id, chat_news.story(story_id)) for story_id in story_ids]
    found = [_Target(e.lead.id, e.lead.title, e.lead.url, e.story_id) for e in entries]
    found += filter(None, linked.values())
    if not found:
        raise DaybriefError("votes.unknown_link", url=links[0])
    once = {target.story_id or target.url: target for target in found}
    return list(once.values()), [url for url, target in linked.items() if not target]


def _linked(chat_news: ChatNews, url: str) -> _Target | None:
    if not (copies := articles.seen_by(chat_news.session, chat_news.chat.id, identity_of(url), url)):
        return None
    article = copies[-1]
    listed = listings.with_ids(chat_news.session, chat_news.chat.id, [article.id])
    return _Target(article.id, article.title, article.url, listed[0].story_id if listed else None)


def _choices(request: Request, kind: VoteKind, shown: Sequence[Subject]) -> Message:
    buttons = [
        Button(
            label(f"{s.number}. {s.title}" if s.number else s.title, 28), f"{kind} {story_label(story_id)}"
        )
        for s in shown[:_MOST_CHOICES]
        if (story_id := s.story_id)
    ]
    rows = in_rows(buttons, max(2, -(-len(buttons) // 5)))
    return Message.of(request.say(f"votes.which_{kind}"), buttons=rows, personal=True)


def _confirmation(
    request: Request, kind: VoteKind, targets: Sequence[_Target], unknown: Sequence[str]
) -> Message:
    say, is_removal = request.say, request.flag("remove")
    done, undo = ("votes.removed", kind) if is_removal else (f"votes.cast_{kind}", f"{kind} --remove")
    blocks = [
        Block(
            [[Span(say(done)), Span(label(target.title, 150), target.url if request.private else "")]],
            buttons=[Button(say("news.button_undo"), f"{undo} {story_label(target.story_id)}")]
            if target.story_id and len(targets) == 1 and request.private
            else [],
        )
        for target in targets[:_MOST_SHOWN]
    ]
    notes = [say("votes.and_more", count=len(targets) - _MOST_SHOWN)] if len(targets) > _MOST_SHOWN else []
    notes += [say("votes.unknown_link", url=url) for url in unknown]
    blocks += [Block([[Span(note)] for note in notes])] if notes else []
    data = {"stories": [{"title": t.title, "url": t.url} for t in targets], "unknown": list(unknown)}
    # Without buttons, Telegram can show it to one member of a group alone.
    buttons = [[Button(say("votes.title"), "votes")]] if request.private else []
    return Message(blocks, buttons, data=data, personal=True)
