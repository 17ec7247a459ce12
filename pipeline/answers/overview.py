"""Replies to "what has been said about this?" and "more on that story"."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from pipeline.answers.answer import Answer
from pipeline.answers.candidates import column
from pipeline.answers.extractive import cited, quoted, says_the_same
from pipeline.answers.quote_matching import passages_of
from pipeline.answers.sentence_ranking import first_ranking
from pipeline.briefing.summary.extractive import key_sentences, summarise
from pipeline.briefing.summary.source_text import SourceText
from pipeline.briefing.summary.standalone import leans_back
from pipeline.search.passages import Passage, merged, split
from pipeline.search.question import Question
from pipeline.search.retriever import Retriever, without_reprints
from pipeline.text.boilerplate import is_clutter
from pipeline.text.prose import is_whole
from pipeline.text.terms import letters
from storage.database import Database
from storage.queries.reader import archive
from storage.queries.reader.archive import Bounds, Document

MOST_STORIES = 4
MOST_ARTICLES = 8
MOST_REPORTS = 6
MOST_SENTENCES = 4
_ON_TOPIC = 0.7


def overview(db: Database, retriever: Retriever, bounds: Bounds, topic: Question) -> Answer:
    """A sentence for each of the main stories on a topic, newest first, and the articles."""
    passages = (
        _on_topic(retriever, bounds, topic) if topic.concepts else _main_stories(db, bounds, topic.language)
    )
    by_story: dict[int | None, Passage] = {}
    by_article: dict[int, Passage] = {}
    for passage in passages:
        by_article.setdefault(passage.document.id, passage)
        if len(by_story) < MOST_STORIES and not any(
            says_the_same(passage, kept) for kept in by_story.values()
        ):
            by_story.setdefault(passage.document.story_id, passage)
    shown = sorted(by_story.values(), key=lambda passage: passage.document.published, reverse=True)
    articles = list(by_article.values())[:MOST_ARTICLES]
    evidence = cited(merged(passage.widened(0, 1) for passage in [*shown, *articles]))
    return Answer(quoted(shown), evidence, cited(articles), is_overview=True)


def retell(db: Database, bounds: Bounds, language: str, seen: str) -> Answer:
    """What a story's reports say beyond the text that the chat has `seen`."""
    reports = _reports(db, bounds)
    sources = [SourceText(report.id, report.title, report.text) for report in reports]
    excerpts = [*summarise(sources, language), *(e for source in sources for e in key_sentences(source, 0.5))]
    by_id, known = {report.id: report for report in reports}, letters(seen)
    chosen: list[Passage] = []
    for excerpt in excerpts:
        for passage in (
            passages_of(excerpt, by_id[excerpt.article_id]) if letters(excerpt.text) not in known else ()
        ):
            if len(chosen) < MOST_SENTENCES and not any(says_the_same(passage, kept) for kept in chosen):
                chosen.append(passage)
    notes = () if chosen or not reports else ("questions.nothing_more",)
    shown = merged(chosen or _opening(reports, language))
    return Answer(quoted(shown), cited(passage.widened(0, 1) for passage in shown), notes=notes)


def _on_topic(retriever: Retriever, bounds: Bounds, topic: Question) -> list[Passage]:
    candidates = first_ranking(retriever, bounds, topic)
    on_topic = column(candidates.rows, "with_headline") >= _ON_TOPIC
    headed = {
        p.document.id
        for p in compress(candidates.passages, column(candidates.rows, "in_headline") >= _ON_TOPIC)
    }
    # A sentence that can stand alone speaks for its story before a headline or a caption does.
    ranked = sorted(
        list(compress(candidates.passages, on_topic))[:200],
        key=lambda p: (
            p.document.id not in headed,
            not is_whole(p.text) or is_clutter(p.text) or leans_back(p.text),
        ),
    )
    # The asker's language leads, and every third article is in the other.
    places: dict[int, float] = {}
    for is_own, first, step in ((True, 0, 1), (False, 1.5, 2)):
        ids = dict.fromkeys(
            p.document.id for p in ranked if (p.document.language == topic.language) == is_own
        )
        places |= {article_id: first + step * at for at, article_id in enumerate(ids)}
    return sorted(ranked, key=lambda passage: places[passage.document.id])


def _main_stories(db: Database, bounds: Bounds, language: str) -> list[Passage]:
    with db.read() as session:
        story_ids = archive.most_reported(session, bounds, MOST_ARTICLES)
    stories = (_reports(db, replace(bounds, story_ids=(story_id,))) for story_id in story_ids)
    return [passage for reports in stories for passage in _opening(reports, language)]


def _reports(db: Database, bounds: Bounds) -> list[Document]:
    with db.read() as session:
        found = archive.documents(session, bounds.chat_id, archive.newest(session, bounds, 4 * MOST_REPORTS))
    return sorted(without_reprints(found), key=lambda report: report.is_excerpt)[:MOST_REPORTS]


def _opening(reports: Sequence[Document], language: str) -> list[Passage]:
    """The sentence that tells the event, or else a headline."""
    by_id = {report.id: report for report in reports}
    for excerpt in summarise([SourceText(r.id, r.title, r.text) for r in reports], language):
        return passages_of(excerpt, by_id[excerpt.article_id])[:1]
    return [Passage(report, 0, 0) for report in reports if split(report.title, report.text).texts][:1]
