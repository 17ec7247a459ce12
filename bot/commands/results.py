"""What commands give to programs, as `--json` and over MCP, made from the pipeline's results."""

from collections.abc import Iterable, Sequence
from typing import NotRequired

# Before Python 3.12, pydantic cannot make a schema from the standard library's.
from typing_extensions import TypedDict

from pipeline.answers.answer import Answer
from pipeline.answers.text_fragments import link_to
from pipeline.briefing.entry import Briefing, Entry, Report, Role, story_label
from pipeline.search.citation import Citation
from storage.tables.articles import Article


class StoryLinks(TypedDict):
    """`articles` starts with the report that the headline is from."""

    id: str
    title: str
    articles: list[str]


class EntryResult(StoryLinks):
    """`update` is true for news on a story that was sent before."""

    summary: str
    update: bool
    kind: Role
    outlet: str
    form: str
    seconds: int | None
    discussion: str | None
    tag: str
    excerpt_only: bool


class NumberedEntry(EntryResult):
    number: int


class BriefingResult(TypedDict):
    """`note` says why there are no stories, if there are none."""

    stories: list[NumberedEntry]
    note: str
    overview: list[str]
    starred: list[EntryResult]
    more_coverage: list[EntryResult]
    left_out: int
    filtered: int


class ReportResult(TypedDict):
    url: str
    title: str
    outlet: str
    published: str


class StoryResult(EntryResult):
    reports: list[ReportResult]


class SourceResult(ReportResult):
    story: str | None


class SearchHit(SourceResult):
    snippet: str


class CitationResult(SourceResult):
    """`quote` is verbatim, and `url` opens the page at it."""

    quote: str


class AnswerResult(TypedDict):
    """`command` is the line that would serve a request, which was not run. `closest` lines are no answer."""

    found: bool
    text: str
    citations: list[CitationResult]
    command: str | None
    related: NotRequired[list[SourceResult]]
    closest: NotRequired[list[CitationResult]]


class ArticleResult(TypedDict):
    """`extent` says how much of the text could be read."""

    url: str
    title: str
    text: str
    extent: str
    version: int
    published: str
    updated: bool
    junk: bool


def story_links(entry: Entry, urls: Iterable[str]) -> StoryLinks:
    """Every link, even where two feeds spell one article's differently."""
    articles = list(dict.fromkeys([entry.lead.url, *urls]))
    return {"id": story_label(entry.story_id), "title": entry.title, "articles": articles}


def entry_result(entry: Entry) -> EntryResult:
    return {
        "id": story_label(entry.story_id),
        "title": entry.title,
        "summary": entry.summary,
        "update": entry.earlier_at is not None,
        "kind": entry.role,
        "articles": [report.url for report in entry.reports],
        "outlet": entry.lead.outlet,
        "form": entry.lead.form or "article",
        "seconds": entry.lead.seconds or None,
        "discussion": entry.discussion_url or None,
        "tag": entry.heading,
        "excerpt_only": entry.from_excerpt,
    }


def briefing_result(briefing: Briefing, note: str) -> BriefingResult:
    return {
        "stories": [{"number": n, **entry_result(entry)} for n, entry in enumerate(briefing.entries, 1)],
        "note": note,
        "overview": list(briefing.overview),
        "starred": [entry_result(entry) for entry in briefing.starred],
        "more_coverage": [entry_result(entry) for entry in briefing.more_coverage],
        "left_out": briefing.left_out,
        "filtered": briefing.filtered,
    }


def story_result(entry: Entry, reports: Sequence[Report]) -> StoryResult:
    return {**entry_result(entry), "reports": [_report(report) for report in reports]}


def search_hit(hit: Citation) -> SearchHit:
    return {**_source(hit), "snippet": hit.quote}


def answer_result(answer: Answer, text: str) -> AnswerResult:
    return {
        "found": answer.found,
        "text": text,
        "citations": [_citation(citation) for citation in answer.citations],
        "closest": [_citation(citation) for citation in answer.closest if not answer.found],
        "command": None,
        "related": [_source(citation) for citation in answer.related],
    }


def unanswered(text: str, command: str | None = None) -> AnswerResult:
    return {"found": False, "text": text, "citations": [], "command": command}


def article_result(article: Article) -> ArticleResult:
    return {
        "url": article.url,
        "title": article.title,
        "text": article.text,
        "extent": article.extent,
        "version": article.version,
        "published": article.published.isoformat(),
        "updated": article.version > 1,
        "junk": bool(article.junk),
    }


def _report(report: Report | Citation) -> ReportResult:
    published = report.published.isoformat()
    return {"url": report.url, "title": report.title, "outlet": report.outlet, "published": published}


def _source(citation: Citation) -> SourceResult:
    return {**_report(citation), "story": story_label(citation.story_id) if citation.story_id else None}


def _citation(citation: Citation) -> CitationResult:
    return {**_source(citation), "url": link_to(citation.url, citation.quote), "quote": citation.quote}
