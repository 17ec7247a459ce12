"""Finds the articles worth reading for a question, by their words in both languages and by meaning."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlmodel import Session

from config.strings import LANGUAGES
from pipeline.answers.meaning import Near, PassageIndex
from pipeline.answers.passages import Table
from pipeline.answers.question import Form, Question
from pipeline.newsroom import Newsroom
from storage import archive, fulltext
from storage.archive import Bounds, Document

MOST_ARTICLES = 24
_RAREST_CONCEPTS = 12
_FUSION_DAMPING = 4


@dataclass(frozen=True)
class Pool:
    documents: list[Document]
    weights: dict[str, Table]  # How telling each concept is, among the articles of each language.
    by_words: dict[int, float]  # Reciprocal ranks, by article id.
    near: list[Near]
    is_subject: bool


class Census:
    """The archive's size by language, counted again once it has grown by a tenth."""

    def __init__(self, room: Newsroom) -> None:
        self._counted_at = 0
        self._sizes: dict[str, int] = {}

    def sizes(self, session: Session) -> dict[str, int]:
        last = archive.last_id(session)
        if last - self._counted_at > sum(self._sizes.values()) // 10:
            self._sizes, self._counted_at = archive.sizes(session), last
        return self._sizes


def retrieve(room: Newsroom, bounds: Bounds, question: Question, quoted: Sequence[int] = ()) -> Pool:
    """A story or an article is read whole, whether or not it has the question's words."""
    near = room.part(PassageIndex).nearest(question.for_models)
    by_words: dict[int, float] = {}
    weights = {}
    with room.db.read() as session:
        sizes = room.part(Census).sizes(session)
        for language in LANGUAGES:
            size = sizes.get(language, 0)
            forms = [concept.forms[language] for concept in question.concepts]
            counts = [fulltext.frequency(session, *found) if found else 0 for found in forms]
            weights[language] = np.array([math.log((max(size, n) + 20) / (n + 0.5)) for n in counts])
            if phrases := _telling(forms, counts, size):
                in_language = replace(bounds, language=language)
                by_words |= _reciprocal(archive.matching(session, in_language, [phrases], MOST_ARTICLES))
        hashes = list(dict.fromkeys(passage.content_hash for passage in near))
        by_meaning = _reciprocal(archive.with_content(session, bounds, hashes))
        ids = [found for found, _ in (Counter(by_words) + Counter(by_meaning)).most_common(2 * MOST_ARTICLES)]
        if bounds.is_subject:
            ids += archive.newest(session, bounds, MOST_ARTICLES)
        documents = without_reprints(archive.documents(session, bounds.chat_id, [*quoted, *ids]))
    return Pool(documents[:MOST_ARTICLES], weights, by_words, near, bounds.is_subject)


def related_articles(room: Newsroom, bounds: Bounds, subject: Question) -> tuple[int, ...]:
    """Those that share a subject's rarest words, other than the words that only its own article has."""
    forms = [(*concept.forms["en"][:2], *concept.forms["zh"][:2]) for concept in subject.concepts]
    with room.db.read() as session:
        counted = sorted((fulltext.frequency(session, *found), found) for found in forms if found)
        shared = [found for count, found in counted if count > 1][:3]
        return tuple(archive.matching(session, bounds, shared, MOST_ARTICLES)) if len(shared) > 1 else ()


def _telling(forms: list[tuple[Form, ...]], counts: list[int], size: int) -> list[Form]:
    """Words that a quarter of the archive holds cost the most to search for, and say the least."""
    rarest = sorted((count, at) for at, count in enumerate(counts) if count)[:_RAREST_CONCEPTS]
    chosen = [at for place, (count, at) in enumerate(rarest) if place < 3 or count < max(size / 4, 500)]
    return list(dict.fromkeys(form for at in chosen for form in forms[at]))


def without_reprints(documents: list[Document]) -> list[Document]:
    kept: dict[int, Document] = {}
    for document in documents:
        kept.setdefault(document.original, document)
    return list(kept.values())


def _reciprocal(ids: list[int]) -> dict[int, float]:
    return {article_id: _FUSION_DAMPING / (_FUSION_DAMPING + rank) for rank, article_id in enumerate(ids)}
