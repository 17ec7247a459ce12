"""Finds the passages that a quote came from, however it was cut, reflowed or punctuated."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.search.passages import Passage, split
from pipeline.text.excerpt import Excerpt
from pipeline.text.terms import has_unspaced, letters, terms
from storage.database import Database
from storage.queries.reader import archive
from storage.queries.reader.archive import Bounds, Document

LONGEST_QUOTE = 2000
MOST_ARTICLES = 30
_NEARLY_ALL, _ENOUGH = 0.9, 0.5


@dataclass(frozen=True)
class Shown:
    """A story or an answer as the chat saw it."""

    text: str = ""
    title: str = ""
    story_id: int | None = None
    article_ids: Sequence[int] = ()
    excerpts: Sequence[Excerpt] = ()


@dataclass
class _Haystack:
    letters: str
    parts: list[tuple[int, int, Passage]]  # Where each passage stands in the letters.
    behind: list[Passage] = field(default_factory=list)  # What reworded text stands on.


class _Trace(NamedTuple):
    share: float
    passages: list[Passage]


def trace(db: Database, chat_id: int, quote: str, shown: Sequence[Shown] = ()) -> list[Passage]:
    """In the quote's order. What was shown is tried first, then its articles, then the archive."""
    quote = quote[:LONGEST_QUOTE]
    best = _Trace(0, [])
    for haystacks in _haystacks(db, chat_id, quote, shown) if letters(quote) else ():
        best = max(best, _cover(quote, haystacks), key=lambda found: found.share)
        if best.share >= _NEARLY_ALL:
            break
    return best.passages if best.share >= _ENOUGH else []


def passages_of(excerpt: Excerpt, document: Document) -> list[Passage]:
    """The sentences of an excerpt, wherever they now stand. None if a correction removed them."""
    start = (
        excerpt.start
        if document.text.startswith(excerpt.text, excerpt.start)
        else document.text.find(excerpt.text)
    )
    if start < 0 or not excerpt.text:
        return [Passage(document, 0, 0)] if excerpt.text == document.title != "" else []
    spans = split(document.title, document.text).spans
    end = start + len(excerpt.text)
    return [Passage(document, at, at) for at, span in enumerate(spans) if span[0] < end and start < span[1]]


def _haystacks(db: Database, chat_id: int, quote: str, shown: Sequence[Shown]) -> Iterator[list[_Haystack]]:
    def load(ids: Iterable[int]) -> list[Document]:
        with db.read() as session:
            return archive.documents(session, chat_id, list(ids))

    behind = {d.id: d for d in load(i for s in shown for i in (*s.article_ids[:1], *_cited(s)))}
    yield [_as_shown(one, behind) for one in shown]

    words = terms(quote)
    # Short runs of terms survive a slip or a cut elsewhere in the quote.
    size = 3 if len(words) > 12 else 2
    starts = range(0, max(1, len(words) - size + 1), 1 + len(words) // 30)
    phrases = [words[at : at + size] for at in starts if words]
    stories = tuple(one.story_id for one in shown if one.story_id)
    articles = tuple(article_id for one in shown for article_id in one.article_ids)
    scopes = [Bounds(chat_id, story_ids=stories)] * bool(stories) + [
        Bounds(chat_id, article_ids=articles)
    ] * bool(articles)
    for bounds in [*scopes, Bounds(chat_id)] if phrases else ():
        with db.read() as session:
            found = archive.matching(session, bounds, [phrases], MOST_ARTICLES)
        yield [_as_written(document) for document in load(found)]


def _cited(shown: Shown) -> list[int]:
    return [excerpt.article_id for excerpt in shown.excerpts]


def _as_shown(shown: Shown, documents: dict[int, Document]) -> _Haystack:
    haystack = _Haystack(letters(shown.text or "".join([shown.title, *(e.text for e in shown.excerpts)])), [])
    pieces = []
    for excerpt in shown.excerpts:
        for passage in (
            passages_of(excerpt, documents[excerpt.article_id]) if excerpt.article_id in documents else ()
        ):
            haystack.behind.append(passage)
            # An excerpt may be less than its sentence, as when a dateline was left off.
            pieces.append((passage.text if passage.text in excerpt.text else excerpt.text, passage))
    named = [documents[i] for i in (*shown.article_ids[:1], *_cited(shown)) if i in documents]
    lead = next((d for d in named if d.title == shown.title), named[0] if named else None)
    if lead and split(lead.title, lead.text).texts:
        # A post with no headline is titled with its opening, which may be more than a sentence.
        opening = (
            passages_of(Excerpt(lead.id, 0, 0, shown.title), lead)
            if lead.text.startswith(shown.title)
            else []
        )
        pieces += [(passage.text, passage) for passage in opening[1:]]
        pieces.insert(0, (opening[0].text if len(opening) > 1 else shown.title, Passage(lead, 0, 0)))
        haystack.behind = haystack.behind or [Passage(lead, 0, 0)]
    for text, passage in pieces:
        if (piece := letters(text)) and (start := haystack.letters.find(piece)) >= 0:
            haystack.parts.append((start, start + len(piece), passage))
    return haystack


def _as_written(document: Document) -> _Haystack:
    pieces = [letters(text) for text in split(document.title, document.text).texts]
    haystack, start = _Haystack("".join(pieces), []), 0
    for at, piece in enumerate(pieces):
        haystack.parts.append((start, start + len(piece), Passage(document, at, at)))
        start += len(piece)
    return haystack


def _cover(quote: str, haystacks: list[_Haystack]) -> _Trace:
    """Lays the longest runs that the haystacks hold over the quote, from left to right."""
    wanted = letters(quote)
    least = min(len(wanted), 6 if has_unspaced(quote) else 14)
    runs = []
    at = 0
    while at <= len(wanted) - least:
        holding = [haystack for haystack in haystacks if wanted[at : at + least] in haystack.letters]
        if not holding:
            at += 1
            continue
        run, haystack = max(((_longest(wanted[at:], h.letters), h) for h in holding), key=lambda r: len(r[0]))
        runs.append((run, haystack))
        at += len(run)
    passages = [
        passage
        for run, haystack in runs
        for start in [haystack.letters.find(run)]
        for first, last, passage in haystack.parts
        if first < start + len(run) and start < last
    ]
    if not passages:
        words = set(terms(quote))
        for haystack in (haystack for _, haystack in runs if haystack.behind):
            passages.append(max(haystack.behind, key=lambda p: len(words.intersection(terms(p.text)))))
    share = sum(len(run) for run, _ in runs) / len(wanted)
    return _Trace(share if passages else 0, list(dict.fromkeys(passages)))


def _longest(wanted: str, text: str) -> str:
    """The longest opening of `wanted` that the text holds."""
    return wanted[: bisect(range(1, len(wanted) + 1), False, key=lambda size: wanted[:size] not in text)]
