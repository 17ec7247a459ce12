"""Reads the headlines of the few stories that may reach the front: what each is, and which are alike."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pipeline.briefing.importance.lead import headline_terms, lead_scores
from pipeline.briefing.importance.signals import Content, Outlets, originals
from pipeline.labels.headline_kind import embedded_kind, headline_kind
from pipeline.models.embedder import Embedder, unit
from pipeline.models.encoder import Vectors
from storage.queries.reader.listings import Listing

_EMBEDDED = 3  # Headlines of each story.
_TOKENS = 40
# Many a local notice reads like major news. If it were, a second outlet would have it. Set by judgement.
_UNCONFIRMED = 0.3
_MARGIN = 100  # Headlines assumed beyond these, so that a word's rarity is sensible among a handful.
# The likeness from which two stories are on one topic, and at which they are on one event.
BY_MEANING, BY_WORDS = (0.55, 0.85), (0.1, 0.5)
RELATED = 0.15  # By words, between a story and one headline.


class Told(NamedTuple):
    headline: str
    at: datetime


class Shortlist(NamedTuple):
    contents: list[Content]
    overlaps: Vectors  # Of each two stories: 0 for different topics, and 1 for one event.


def read_shortlist(
    stories: Sequence[Sequence[Listing]],
    others: Sequence[Listing],
    told: Sequence[Told],
    outlets: Outlets,
    embedder: Embedder | None,
) -> Shortlist:
    """`others` are fresh reports of the other stories, and `told` is what the chat was sent lately."""
    stories = [originals(story) for story in stories]
    headlines = [*map(_best_first, stories), *([sent.headline] for sent in told)]
    count, sizes = len(stories), [len(each) for each in headlines]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    between, with_headlines = _word_cosines(headlines, [listing.title for listing in others])

    overlaps = _scaled(between[:count], *BY_WORDS)
    if embedder:
        meanings = unit(np.array([sum(_vector(embedder, h) for h in each[:_EMBEDDED]) for each in headlines]))
        overlaps = np.maximum(
            overlaps, _scaled(embedder.likeness(meanings[:count] @ meanings.T), *BY_MEANING)
        )
    # Clustering parts a big event into its angles and reactions, and each part would seem small alone.
    related = with_headlines[:count] > RELATED
    related[:, : len(owners)] &= (owners < count) & (owners != np.arange(count)[:, None])

    contents = [
        Content(
            major=_major(headlines[row], embedder) * (1 if len(outlets.of(story)) > 1 else _UNCONFIRMED),
            plain=math.log(_plainness(story, outlets) + 0.05),
            related=math.log1p(related[row].sum() / len(story)),
            told=_told(story, told, overlaps[row, count:]),
        )
        for row, story in enumerate(stories)
    ]
    return Shortlist(contents, overlaps[:, :count])


def _best_first(story: Sequence[Listing]) -> list[str]:
    scored = zip(lead_scores(story), (listing.title for listing in story), strict=True)
    return [title for _, title in sorted(scored, reverse=True)]


def _major(headlines: Sequence[str], embedder: Embedder | None) -> float:
    by_words = fmean(headline_kind(headline).major for headline in headlines)
    if not embedder:
        return by_words
    embedded = (embedded_kind(h, _vector(embedder, h), embedder.name) for h in headlines[:_EMBEDDED])
    return (fmean(kind.major for kind in embedded) + by_words) / 2


def _plainness(story: Sequence[Listing], outlets: Outlets) -> float:
    best: dict[str, float] = {}
    for listing in story:
        name = outlets.name(listing)
        best[name] = max(best.get(name, 0), headline_kind(listing.title).report)
    return fmean(best.values())


def _told(story: Sequence[Listing], told: Sequence[Told], overlaps: Vectors) -> float:
    """Reports from after a like story was sent count half: they may be its development."""
    return max(
        (
            overlap * fmean(1 if listing.fresh_at < sent.at else 0.5 for listing in story)
            for sent, overlap in zip(told, overlaps.tolist(), strict=True)
            if overlap
        ),
        default=0.0,
    )


@lru_cache(maxsize=2000)  # Chats that are due together mostly have the same headlines.
def _vector(embedder: Embedder, headline: str) -> Vectors:
    vector: Vectors = embedder.embed([headline[:300]], _TOKENS, threads=1)[0]
    return vector


def _word_cosines(groups: Sequence[Sequence[str]], others: Sequence[str]) -> tuple[Vectors, Vectors]:
    """By TF-IDF: of each group with each group, and with each headline, the groups' own coming first."""
    headlines = [headline_terms(headline) for each in (*groups, others) for headline in each]
    sharers = Counter(term for terms in headlines for term in terms)
    rarity = {term: math.log((len(headlines) + _MARGIN) / (count + 0.5)) for term, count in sharers.items()}
    lengths = [math.sqrt(sum(rarity[term] ** 2 for term in terms)) for terms in headlines]
    owners = [row for row, each in enumerate(groups) for _ in each]
    # A term that no group has adds nothing to a cosine.
    columns = {term: at for at, term in enumerate(sorted(frozenset().union(*headlines[: len(owners)])))}

    centres = np.zeros((len(groups), len(columns)), np.float32)
    for owner, terms, length in zip(owners, headlines, lengths, strict=False):
        for term in terms:
            centres[owner, columns[term]] += rarity[term] / length
    centres = unit(centres)
    weighted = centres.T * np.array([rarity[term] for term in columns], np.float32)[:, None]
    cosines = [
        weighted[[columns[term] for term in terms if term in columns]].sum(axis=0) / (length or 1)
        for terms, length in zip(headlines, lengths, strict=True)
    ]
    return centres @ centres.T, np.array(cosines).T


def _scaled(likeness: Vectors, low: float, high: float) -> Vectors:
    return np.clip((likeness - low) / (high - low), 0, 1)
