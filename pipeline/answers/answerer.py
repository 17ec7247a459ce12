"""Answers a question within its scope, and widens the scope when the answer is not there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from config.settings import Settings
from pipeline.answers.answer import Answer
from pipeline.answers.definitions import define
from pipeline.answers.extractive import answer_from, cited, quoted
from pipeline.answers.generative import compose, rewrite
from pipeline.answers.quote_matching import Shown, trace
from pipeline.answers.rerank import SentenceReader
from pipeline.answers.scope import Scope, read_scope
from pipeline.answers.sentence_ranking import find, is_near
from pipeline.llm.gateway import Gateway
from pipeline.progress import Progress, no_progress
from pipeline.search import coverage
from pipeline.search.passages import Passage, merged
from pipeline.search.question import VAGUE, Question, read_question
from pipeline.search.retriever import Retriever
from storage.database import Database
from storage.queries.reader import archive, listings
from storage.queries.reader.archive import Bounds
from storage.tables.chats import Chat

RECENT = timedelta(days=90)
MOST_CONTEXT = 3  # Passages shown for one quote.
_ONE_STORY = 0.75
_OWN_SUBJECT = 4  # Concepts.


@dataclass(frozen=True)
class Asked:
    text: str  # Respelled.
    typed: str  # As the person wrote it, for a language model.
    now: datetime
    quote: str = ""
    about: Sequence[Shown] = ()  # The stories, or the article, that it is asked of. None means the archive.
    nearby: Sequence[Shown] = ()  # Where else its quote may come from.
    earlier: str = ""  # The question that it follows.
    is_follow_up: bool = False  # It needs what came before to be understood: "and why?", "how many died?".
    term: str | None = None  # What it wants explained, if it does. Empty stands for the quote.


class Unclear(Exception):
    """The question could be about any of several stories."""


class Answerer:
    def __init__(
        self, db: Database, retriever: Retriever, reader: SentenceReader, llm: Gateway, settings: Settings
    ) -> None:
        self._db = db
        self._retriever = retriever
        self._reader = reader
        self._llm = llm
        self._settings = settings

    def answer(self, chat: Chat, asked: Asked, progress: Progress = no_progress) -> Answer:
        found = _Inquiry(self._db, self._retriever, self._reader, self._llm, chat, asked).answer()
        found = compose(
            self._llm,
            chat,
            asked.typed,
            found,
            quote=asked.quote,
            earlier=asked.earlier,
            explain=asked.term is not None,
            progress=progress,
        )
        if self._reader.is_incomplete and asked.term is None:
            found = replace(found, notes=(*found.notes, "questions.model_pending"))
        if found.found or self._searched_everything(chat, asked.now):
            return found
        notes = tuple(note for note in found.notes if note != "questions.quote_unknown")
        return replace(found, is_partial=True, notes=notes)

    def _searched_everything(self, chat: Chat, now: datetime) -> bool:
        return (
            not self._retriever.missed_vectors
            and coverage.model_can_read(self._db, self._settings, chat.id)
            and coverage.words_are_indexed(self._db, chat.id, now)
        )


class _Inquiry:
    def __init__(
        self,
        db: Database,
        retriever: Retriever,
        reader: SentenceReader,
        llm: Gateway,
        chat: Chat,
        asked: Asked,
    ) -> None:
        self._db, self._retriever, self._llm = db, retriever, llm
        self._chat, self._asked = chat, asked
        self._find = partial(find, retriever, reader)
        self._everything = Bounds(chat.id)
        with db.read() as session:
            outlets = listings.outlets(session, chat.id).values()
        self._outlets = {outlet.feed_id: outlet.name for outlet in outlets if outlet.is_feed}

    def answer(self) -> Answer:
        asked = self._asked
        if asked.quote:
            return self._of_quote(asked.term)
        if asked.term:
            return self._explained([], asked.term)
        return self._of_subject(asked.about, []) if asked.about else self._of_archive()

    def _of_quote(self, term: str | None) -> Answer:
        asked = self._asked
        traced = trace(self._db, self._chat.id, asked.quote, [*asked.about, *asked.nearby])
        if term is not None:
            found = self._explained(traced, term or asked.quote)
        elif traced:
            about = [
                Shown(title=asked.quote, story_id=p.document.story_id, article_ids=[p.document.id])
                for p in traced
            ]
            found = self._of_subject(about, traced)
        else:
            found = self._of_subject(asked.about, []) if asked.about else self._of_archive()
        if not traced:
            return _noting(found, "questions.quote_unknown")
        return found if found.found else replace(found, related=found.related or cited(traced[:1]))

    def _explained(self, traced: list[Passage], term: str) -> Answer:
        """A quote among its neighbours, and what the archive says that its terms mean."""
        runs = _spread(merged(traced))
        context = merged(run.widened(1, 1) for run in runs)
        # A headline is explained by the sentences under it.
        context += [
            Passage(r.document, 1, 1).widened(0, 1) for r in runs if r.is_headline and r.document.text
        ]
        shown = merged([*context, *define(self._db, self._chat.id, term)])
        return Answer(quoted(shown), cited(merged(passage.widened(1, 1) for passage in shown)))

    def _of_subject(self, about: Sequence[Shown], focus: list[Passage]) -> Answer:
        asked, is_one = self._asked, bool(focus) or len(about) == 1
        bounds = bounds_of(self._chat.id, about)
        scope = self._scope(asked.text)
        in_outlet = replace(bounds, feed_ids=scope.feed_ids)
        question, leans = read_question(scope.rest), asked.is_follow_up
        if not is_one and all(concept.word in VAGUE for concept in question.concepts):
            raise Unclear

        subject = " ".join(dict.fromkeys(shown.title for shown in about)) if is_one else ""
        # "And why?" asks it of the last answer, which may be one of many things that its story tells.
        is_of_answer = question.kind == "reason" and not focus and read_question(asked.earlier).concepts
        follows = asked.earlier if is_of_answer else subject
        finding = self._find(in_outlet, question, follows, focus)
        if leans and not is_one and not (finding.found and finding.share_of_best_story >= _ONE_STORY):
            raise Unclear
        found = answer_from(question, finding)
        if found.found:
            is_beyond = focus and not is_near(finding.ranked[0].passage, focus)
            return replace(found, widened="questions.beyond_quote" if is_beyond else "")
        if leans or (is_one and not _stands_alone(question)):
            # Lines of the story itself that come close are better than an answer about a like event.
            wider = Answer() if finding.is_close else self._in_related(question, subject, bounds)
        else:
            wider = self._of_archive()
        if is_one and wider.found and wider.citations[0].story_id in bounds.story_ids:
            wider = Answer()  # The story has been read more closely than that.
        if not wider.found and found.evidence and all(citation.is_excerpt for citation in found.evidence):
            found = _noting(found, "questions.only_excerpt")
        return self._widened(wider, found)

    def _in_related(self, question: Question, subject: str, tried: Bounds) -> Answer:
        """Any disaster would answer "how many died?", so that widens only to articles on its subject."""
        ids = self._retriever.related_articles(self._everything, read_question(subject))
        with self._db.read() as session:
            read = archive.newest(session, replace(tried, article_ids=tried.article_ids or ids), len(ids))
        if not (ids := tuple(found for found in ids if found not in read)):
            return Answer()
        return answer_from(
            question, self._find(replace(self._everything, article_ids=ids), question, subject)
        )

    def _widened(self, wider: Answer, narrow: Answer) -> Answer:
        if wider.found:
            return replace(wider, widened="questions.beyond_story")
        evidence = tuple(dict.fromkeys([*narrow.evidence[:5], *wider.evidence]))
        return replace(narrow, evidence=evidence, related=wider.related or narrow.related)

    def _of_archive(self) -> Answer:
        scope = self._scope(self._asked.text)
        question = read_question(scope.rest)
        if not question.concepts:
            return Answer()

        tries = []
        for bounds, note in widening(self._db, self._chat.id, scope, self._asked.now):
            tries.append(answer_from(question, self._find(bounds, question)))
            if tries[-1].found:
                return replace(tries[-1], widened=note)
        return self._last_try(next((tried for tried in tries if tried.evidence), Answer()))

    def _last_try(self, unanswered: Answer) -> Answer:
        for wording in map(read_question, rewrite(self._llm, self._chat, self._asked.text)):
            found = answer_from(wording, self._find(self._everything, wording))
            # A model's wording only gathers passages for that model to read: it may ask something else.
            evidence = tuple(dict.fromkeys([*found.evidence[:3], *unanswered.evidence]))
            unanswered = replace(unanswered, evidence=evidence)
        return unanswered

    def _scope(self, text: str) -> Scope:
        return read_scope(
            text, self._asked.now.astimezone(ZoneInfo(self._chat.zone)), self._outlets, dates=False
        )


def _stands_alone(question: Question) -> bool:
    """Whether it says what it is about. Any story might answer "what's his wife's name?"."""
    return len(question.concepts) >= _OWN_SUBJECT or any(concept.is_name for concept in question.concepts)


def widening(db: Database, chat_id: int, scope: Scope, now: datetime) -> Iterator[tuple[Bounds, str]]:
    """Ever wider, each with the note that says so."""
    recent = Bounds(chat_id, since=now - RECENT)
    older = Bounds(chat_id, until=recent.since)
    note = ""
    if scope.since:
        yield Bounds(chat_id, scope.since, scope.until, scope.feed_ids), ""
        note = "questions.beyond_period"
    if scope.feed_ids:
        yield Bounds(chat_id, feed_ids=scope.feed_ids), note
        note = "questions.beyond_outlet"
    yield recent, note
    with db.read() as session:
        has_older = archive.holds_any(session, older)
    if has_older:
        yield older, note or "questions.beyond_recent"


def _spread(runs: list[Passage]) -> list[Passage]:
    """The first few in their order, but one from each story before a second from any."""
    stories = [run.document.story_id for run in runs]
    places = sorted(range(len(runs)), key=lambda at: stories[:at].count(stories[at]))
    return [runs[at] for at in sorted(places[:MOST_CONTEXT])]


def bounds_of(chat_id: int, about: Sequence[Shown]) -> Bounds:
    if all(shown.story_id for shown in about):
        return Bounds(chat_id, story_ids=tuple(shown.story_id or 0 for shown in about))
    return Bounds(chat_id, article_ids=tuple(i for shown in about for i in shown.article_ids) or (0,))


def _noting(found: Answer, note: str) -> Answer:
    return replace(found, notes=(note, *found.notes))
