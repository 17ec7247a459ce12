"""An article as sentences, and how much of a question each of them holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pipeline.search.citation import Citation
from pipeline.search.question import Concept, Form
from pipeline.text.language import written_language
from pipeline.text.sentences import sentence_spans
from pipeline.text.terms import stems, terms
from storage.queries.reader.archive import Document

Table = NDArray[np.float64]


class Sentences:
    """A headline and the sentences under it. A headline that only repeats the opening is left out."""

    def __init__(self, title: str, text: str) -> None:
        self.spans = sentence_spans(text)
        self.texts = [text[start:end] for start, end in self.spans]
        opening = " ".join(text[: 2 * len(title)].split())
        self.has_headline = not opening.startswith(" ".join(title.rstrip(".… ").split()))
        if self.has_headline:
            self.spans.insert(0, (0, 0))
            self.texts.insert(0, title)
        self.terms = [terms(sentence) for sentence in self.texts]
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        language = written_language(text or title)
        for at, found in enumerate(self.terms):
            for term in {*found, *stems(self.texts[at], language)}:
                self._places[term].append(at)

    def holding(self, concepts: Sequence[Concept], language: str) -> Table:
        """From 0 to 1, how fully each sentence (a row) holds each concept (a column)."""
        table = np.zeros((len(self.texts), len(concepts)))
        for column, concept in enumerate(concepts):
            for form in concept.in_language(language):
                for at, count in self._counts(form).items():
                    table[at, column] = max(table[at, column], (count / len(form)) ** 2)
        return table

    def _counts(self, form: Form) -> dict[int, int]:
        counts: dict[int, int] = {}
        for term in form:
            if len(term) == 1 and not term.isascii():
                places = [at for at, found in enumerate(self.terms) if term in "".join(found)]
            else:
                places = self._places.get(term, [])
            for at in places:
                counts[at] = counts.get(at, 0) + 1
        return counts


@lru_cache(maxsize=128)
def split(title: str, text: str) -> Sentences:
    return Sentences(title, text)


@dataclass(frozen=True)
class Passage:
    """Whole sentences of one article, from `first` to `last`."""

    document: Document
    first: int
    last: int

    @property
    def sentences(self) -> Sentences:
        return split(self.document.title, self.document.text)

    @property
    def is_headline(self) -> bool:
        return self.first == 0 and self.sentences.has_headline

    @property
    def span(self) -> tuple[int, int]:
        return self.sentences.spans[self.first][0], self.sentences.spans[self.last][1]

    @property
    def text(self) -> str:
        return self.document.title if self.is_headline else self.document.text[slice(*self.span)]

    def widened(self, before: int, after: int) -> "Passage":
        """With neighbouring sentences. A headline has none."""
        if self.is_headline:
            return self
        first = max(self.first - before, int(self.sentences.has_headline))
        return Passage(self.document, first, min(self.last + after, len(self.sentences.texts) - 1))

    def cited(self) -> Citation:
        return cite(self.document, self.text)


def cite(document: Document, quote: str) -> Citation:
    d = document
    return Citation(d.id, d.story_id, d.url, d.title, d.outlet, d.published, quote, d.is_excerpt)


def merged(passages: Iterable[Passage], *, forwards_only: bool = False) -> list[Passage]:
    """Passages that touch are joined, in the place of the first of them.

    With `forwards_only`, one that only stands before an earlier passage is kept apart, so as not to bury it.
    """
    runs: list[Passage] = []
    for passage in passages:
        touching = [
            run for run in runs if _touch(run, passage) and (passage.last >= run.first or not forwards_only)
        ]
        together = [*touching, passage]
        joined = Passage(passage.document, min(p.first for p in together), max(p.last for p in together))
        place = runs.index(touching[0]) if touching else len(runs)
        runs = [run for run in runs if run not in touching]
        runs.insert(place, joined)
    return runs


def _touch(one: Passage, other: Passage) -> bool:
    if one.document.id != other.document.id or one.is_headline != other.is_headline:
        return False
    return one.first <= other.last + 1 and other.first <= one.last + 1
