"""/split and /merge: a chat's corrections to what was taken for one story."""

import re
from collections.abc import Sequence

from bot.commands.news.layout import Layout
from bot.commands.news.reference import open_news, story_named, words_of
from bot.commands.news.story import in_order, report_line
from bot.commands.request import Request, whole_number
from bot.delivery import receipts
from bot.messages.message import Block, Button, Line, Message, Span
from bot.messages.rendering import label
from config.errors import DaybriefError
from pipeline.briefing.chat_news import ChatNews
from pipeline.briefing.entry import Entry, Report, story_label
from pipeline.http.urls import clean_link, typed_url
from pipeline.ingest.identity import identity_of
from storage.queries.ingest import articles
from storage.queries.reader import corrections as stored
from storage.queries.reader import listings
from storage.tables.stories import Correction

MOST_OFFERED = 8


def split(request: Request) -> Message:
    """`split 3` offers story 3's reports, `split 3 2 5` takes two out, and `split URL` takes that one out."""
    words = request.text.split() if "/" in request.text else words_of(request.text)
    if request.flag("undo") or not (words or request.is_reply):
        return _undo(request) if request.flag("undo") else _list(request, "/split 3 2")
    first, *rest = words or [""]
    story_id, named = (
        (_story_at(request, first), words) if "/" in first else (story_named(request, first), rest)
    )
    with open_news(request) as chat_news:
        story = chat_news.story(story_id)
        entry = chat_news.headline(story_id, story)
    if len(entry.reports) < 2:
        raise DaybriefError("news.split_alone")
    if not named:
        return _offer_reports(request, entry)
    leaving = {_report_named(entry, word).identity for word in named}
    moved = [listing.id for listing in story if listing.identity in leaving]
    return _done(request, "news.split_done", request.app.corrections.split(request.chat.id, moved))


def merge(request: Request) -> Message:
    words = words_of(request.text)
    if request.flag("undo") or not (words or request.is_reply):
        return _undo(request) if request.flag("undo") else _list(request, "/merge 1 4")
    if len(words) > 2:
        raise DaybriefError("news.merge_two")
    first, *second = (story_named(request, word) for word in words or [""])
    if not second:
        return _offer_stories(request, first)
    return _done(request, "news.merge_done", request.app.corrections.merge(request.chat.id, first, second[0]))


def _story_at(request: Request, typed: str) -> int:
    url = clean_link(typed_url(typed))
    with open_news(request) as chat_news:
        copies = articles.seen_by(chat_news.session, chat_news.chat.id, identity_of(url), url)
        if story := copies and chat_news.story_with(copies[-1].id):
            return story[0].story_id
    raise DaybriefError("why.never")


def _report_named(entry: Entry, typed: str) -> Report:
    """By its number in /story, by its link, or as a button names it, which holds while reports arrive."""
    link = clean_link(typed_url(typed)) if "/" in typed else ""
    for number, report in enumerate(in_order(entry), 1):
        if typed in (str(number), f"a{report.id}") or (link and identity_of(link) == identity_of(report.url)):
            return report
    raise DaybriefError("news.no_such_report", typed=typed[:60])


def _offer_reports(request: Request, entry: Entry) -> Message:
    layout, command = Layout(request.chat), f"split {story_label(entry.story_id)}"
    asking = Block([[Span(request.say("news.split_which")), Span(f"/{command} 1 2", style="code")]])
    reports = [
        Block([report_line(layout, number, report)], buttons=[Button(str(number), f"{command} a{report.id}")])
        for number, report in enumerate(in_order(entry), 1)
    ]
    return Message([asking, *reports])


def _offer_stories(request: Request, story_id: int) -> Message:
    """The last briefing's stories and the newest, those that share most keywords first."""
    with open_news(request) as chat_news:
        ids = [
            subject.story_id or 0
            for subject in receipts.latest_numbered(chat_news.session, chat_news.chat.id)[:50]
        ]
        ids += chat_news.stories_titled("", 100)
        stories = chat_news.stories([story_id, *ids])
        words = {i: {word.casefold() for a in story for word in a.keywords} for i, story in stories.items()}
        others = [i for i in dict.fromkeys(ids) if i != story_id and i in stories]
        others.sort(key=lambda i: -len(words[i] & words.get(story_id, set())))
        offered = [chat_news.headline(i, stories[i]) for i in others[:MOST_OFFERED]]
    command = f"merge {story_label(story_id)}"
    asking = Block([[Span(request.say("news.merge_which")), Span("/merge 1 4", style="code")]])
    choices = [
        Block(
            [[Span(f"{story_label(entry.story_id)} · "), Span(entry.title, entry.lead.url)]],
            buttons=[Button(label(entry.title, 30), f"{command} {story_label(entry.story_id)}")],
        )
        for entry in offered
    ]
    return Message([asking, *choices])


def _done(request: Request, key: str, correction: Correction) -> Message:
    with open_news(request) as chat_news:
        entry = chat_news.headline(correction.story_id, chat_news.story(correction.story_id))
    story = story_label(entry.story_id)
    buttons = [
        Button(request.say("news.button_open"), f"story {story}"),
        Button(request.say("news.button_undo"), f"{correction.kind} --undo {correction.id}"),
    ]
    line = [Span(request.say(key)), Span(entry.title, entry.lead.url), Span(f" · {story}", style="italic")]
    data = {
        "id": story,
        "title": entry.title,
        "articles": [r.url for r in entry.reports],
        "correction": correction.id,
    }
    return Message([Block([line])], [buttons], data=data)


def _undo(request: Request) -> Message:
    typed = re.sub(r"^[#＃]", "", request.text.strip())
    undone = request.app.corrections.undo(request.chat.id, whole_number(typed, 1, 2**31) if typed else None)
    with open_news(request) as chat_news:
        return Message.of(request.say("news.undone") + _described(request, chat_news, undone))


def _list(request: Request, example: str) -> Message:
    def hint(key: str, command: str) -> Line:
        return [Span(request.say(key), style="italic"), Span(command, style="code")]

    with open_news(request) as chat_news:
        made = [
            (c, _described(request, chat_news, c))
            for c in stored.of_chat(chat_news.session, chat_news.chat.id)
        ]
    head = Block(
        [] if made else [[Span(request.say("news.no_corrections"))]], [Span(request.say("news.corrections"))]
    )
    undo = request.say("news.button_undo")
    blocks = [
        Block([[Span(f"{c.id}. {text}")]], buttons=[Button(f"{undo} {c.id}", f"{c.kind} --undo {c.id}")])
        for c, text in made
    ]
    hints = [hint("news.how_to_regroup", example)]
    hints += [hint("news.how_to_undo", f"/{c.kind} --undo {c.id}") for c, _ in made[-1:]]
    data = [{"id": c.id, "kind": c.kind, "text": text} for c, text in made]
    return Message([head, *blocks, Block(hints)], data=data)


def _described(request: Request, chat_news: ChatNews, correction: Correction) -> str:
    def title(ids: Sequence[int]) -> str:
        found = listings.with_ids(chat_news.session, chat_news.chat.id, ids)
        return found[0].title if found else request.say("news.gone_article")

    moved, stayed = title(correction.moved), title(correction.stayed)
    return request.say(f"news.correction_{correction.kind}", moved=moved, stayed=stayed)
