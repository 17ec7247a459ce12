"""`/ask`, and every reply and plain message: works out what is being asked about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.commands.news.reference import story_named
from bot.commands.questions.layout import WAITING, answer_message, choice_message
from bot.commands.request import Request
from bot.delivery import receipts
from bot.messages.message import Message, Subject
from config.errors import DaybriefError
from pipeline.answers import intent
from pipeline.answers.answerer import Asked, Unclear
from pipeline.answers.quote_matching import Shown, trace
from pipeline.answers.scope import read_scope
from pipeline.answers.spelling import respelled
from pipeline.search.question import read_question
from pipeline.text.terms import letters, terms
from storage.queries.reader import archive
from storage.queries.reader.archive import Bounds

LONGEST_QUESTION = 2000
_PASTED_TERMS = 10

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NUMBERS = {word: str(n) for words in (_ORDINALS, "一二三四五六七八九十") for n, word in enumerate(words, 1)}
# "The Galaxy S24" and "中国第一条高铁" name no story, so most forms count only in certain places.
_NAMED = re.compile(
    r"(?:\b(?:(?:in|on|about|for|of) )?(?:story|item) #?|(?:^|\b(?:in|on|about) )(?:number |(?=(?-i:s)\d))"
    r"|(?<!\S)(?:(?:in|on|about) )?#)(s?\d{1,9})\b[:：,，]?"
    r"|(?:^|关于|關於|(?<=[说說讲講下问問开開]))第 ?(\d{1,3}|[一二三四五六七八九十]) ?[条條则則](?:新[闻聞])?"
    r"[里裡中的]?[:：,，]?"
    r"|(?:^|关于|關於)(?:第 ?|(?=.{1,3}[号號]新))(\d{1,3}|[一二三四五六七八九十]) ?[个個号號]"
    r"(?:新[闻聞]|(?=\W*$))[里裡中的]?"
    rf"|(?:^|\b(?:what about|in|on|about) )(?:the )?({'|'.join(_ORDINALS)}) (?:story|item|one(?=\W*$))\b[:,]?"
    r"|^(\d{1,2})[.,]? (?=wh|how\b|为什么|為什麼)"
    r"|^(\d{1,3})(?:[:：](?!\d)|[.。?？]?$)|(?:(?<=more on )|(?<=about )|(?<=details on ))(\d{1,2})[.?!]?$",
    re.IGNORECASE,
)
_INLINE_QUOTE = re.compile(r"[\"“「]([^\"“”「」]{2,})[\"”」]")


def ask(request: Request) -> Message:
    text, quote = request.text.strip(), request.option("quote") or request.quote
    if max(len(text), len(quote)) > LONGEST_QUESTION:
        raise DaybriefError("questions.too_long", most=LONGEST_QUESTION)
    with request.app.db.read() as session:
        on_screen = [*request.subjects, *receipts.latest_numbered(session, request.chat.id)]
    text, chosen = _named_subject(request, intent.without_courtesies(text), on_screen)
    if chosen and not text:
        text = next((subject.question for subject in request.subjects if subject.title == WAITING), "")
    if not (text or quote or chosen or request.is_reply):
        if request.command_line:
            raise DaybriefError("questions.ask_what")
        return Message.of(request.say("questions.ask_what"), awaits="ask")
    if not quote:
        text, quote = _pasted_quote(request, text)
    with request.app.db.read() as session:
        spelled = respelled(session, request.chat.id, text)

    nearby = [subject for subject in request.subjects if subject.story_id or subject.article_ids]
    about = [chosen] if chosen else nearby if request.is_reply or _goes_on(spelled, request.now) else []
    earlier = next((s.question for s in request.subjects if about and s.title != WAITING), "")
    asked = Asked(
        spelled,
        text,
        request.now,
        quote,
        _shown(request, about),
        _shown(request, nearby) if quote else (),
        earlier,
        " ".join(subject.text for subject in on_screen) if about else "",
    )
    try:
        found = request.app.ask(request.chat, asked, request.progress)
    except Unclear:
        return choice_message(request, text, about)
    if request.command_line and not found.found and request.app.reranker.is_missing:
        found = replace(found, notes=(*found.notes, "questions.run_index"))
    return answer_message(request, found, text, about[0] if len(about) == 1 else None)


def _named_subject(request: Request, text: str, on_screen: Sequence[Subject]) -> tuple[str, Subject | None]:
    """The link or the story that it names, and the question without it."""
    url, rest = intent.link_in(text)
    if url:
        request.progress("questions.reading", 0, 1)
        article = request.app.links.read_link(request.chat, url)
        return rest, Subject(title=article.title, article_ids=[article.id])
    if typed := request.option("story"):
        return text, _story(request, typed, on_screen)
    if named := _NAMED.search(text):
        typed = next(filter(None, named.groups()))
        rest = intent.without(text, named)
        try:
            return rest, _story(request, _NUMBERS.get(typed.lower(), typed), on_screen)
        except DaybriefError:
            # "Who reached #1?" names no story.
            if not read_question(intent.overview_topic(rest) or "").concepts and not intent.asks(rest):
                raise
    return text, None


def _story(request: Request, typed: str, on_screen: Sequence[Subject]) -> Subject:
    """As it was shown, if it was."""
    story_id = story_named(request, typed)
    with request.app.db.read() as session:
        ids = archive.newest(session, Bounds(request.chat.id, story_ids=(story_id,)), 1)
        titles = [document.title for document in archive.documents(session, request.chat.id, ids)]
    unshown = Subject(story_id, title="".join(titles), article_ids=ids)
    return next((subject for subject in on_screen if subject.story_id == story_id), unshown)


def _pasted_quote(request: Request, text: str) -> tuple[str, str]:
    """Words in quotation marks with a bare question beside them, or a passage pasted with no question."""
    if inline := _INLINE_QUOTE.search(text):
        rest = intent.without(text, inline)
        is_bare = intent.term_to_explain(rest) == "" or not read_question(rest).concepts
        if is_bare and len(terms(inline[1])) > 3:
            return rest, inline[1]
    is_ended = text.endswith((".", "。", "”", '"'))
    if len(terms(text)) < _PASTED_TERMS or "?" in text or intent.asks(text[:12] if is_ended else text):
        return text, ""
    traced = "".join(passage.text for passage in trace(request.app.db, request.chat.id, text))
    # With no full stop it may be a search in the article's own words, so all of it must match.
    return ("", text) if traced and (is_ended or letters(text) in letters(traced)) else (text, "")


def _goes_on(text: str, now: datetime) -> bool:
    """Whether plain text carries on from the last briefing or answer."""
    undated = read_scope(text, now, {}, dates=False).rest
    if intent.overview_topic(undated) is not None or intent.term_to_explain(text) is not None:
        return intent.wants_more(text) or intent.term_to_explain(text) == ""
    return intent.leans_on_subject(read_question(text))


def _shown(request: Request, subjects: Sequence[Subject]) -> list[Shown]:
    """A story is where its first article now is, since it may have been merged or split since."""
    with request.app.db.read() as session:
        leads = archive.documents(session, request.chat.id, [i for s in subjects for i in s.article_ids[:1]])
    now_in = {lead.id: lead.story_id for lead in leads}
    shown = []
    for s in subjects:
        story_id = now_in.get(s.article_ids[0], s.story_id) if s.story_id and s.article_ids else s.story_id
        shown.append(Shown(s.text, s.title, story_id, s.article_ids, s.excerpts))
    return shown
