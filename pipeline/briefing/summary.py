"""A story's summary, made of its reports' own sentences."""

from collections.abc import Sequence

from pipeline.briefing.sources import Source
from pipeline.text.excerpt import Excerpt
from pipeline.text.sentences import sentence_spans


def summarise(articles: Sequence[Source], language: str) -> list[Excerpt]:
    for a in articles:
        if a.text and not a.suspect:
            return [Excerpt(a.id, s, e, a.text[s:e]) for s, e in sentence_spans(a.text)[:3]]
    return []


def key_sentences(article: Source, share: float = 0.2) -> list[Excerpt]:
    return summarise([article], "en")
