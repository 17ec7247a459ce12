"""Asks a model whether two candidates that the clusterer kept apart are one event."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from pipeline.briefing.editor.entry_text import gist, is_private
from pipeline.briefing.entry import Entry, Role
from pipeline.llm.batches import Item, Question, ask_each
from pipeline.llm.job import Job
from pipeline.models.embedder import Embedder
from pipeline.stories.story_similarity import StorySimilarity
from pipeline.text.terms import has_unspaced, simplified, terms

MOST_PAIRS = 12
ALIKE = 0.5
ALIKE_WITH_OVERLAP = 0.4
OVERLAP = 0.4

_SAME_EVENT = Question(
    "judge",
    "Each item holds two news reports, A and B. Say same only if both report one and the same event. "
    "The same subject, a similar event or a later development is different. Reply in the form\n1: different",
    re.compile(r"(?i)(same|different)\b"),
    8,
)


def folded(job: Job, similarity: StorySimilarity, entries: list[Entry]) -> list[Entry]:
    pairs = _pairs(similarity, job.chat.id, entries)
    items = [
        Item("A: {} B: {}".format(*sorted(map(gist, pair))), any(is_private(job, e) for e in pair))
        for pair in pairs
    ]
    verdicts = ask_each(job, _SAME_EVENT, items)
    same = [
        pair
        for pair, verdict in zip(pairs, verdicts, strict=True)
        if verdict and verdict[1].lower() == "same"
    ]
    if len({second.story_id for _, second in same}) > len(entries) / 2:
        return entries
    kept = {entry.story_id: entry for entry in entries}
    grown = set()
    for first, second in sorted(same, key=lambda pair: entries.index(pair[0])):
        # No chains: each entry is folded only into one that it was itself compared with.
        if first.story_id in kept and second.story_id in kept and second.story_id not in grown:
            host = kept[first.story_id]
            saved = host.is_saved or second.is_saved
            kept[first.story_id] = replace(host, reports=host.reports + second.reports, is_saved=saved)
            grown.add(first.story_id)
            del kept[second.story_id]
    return list(kept.values())


def _pairs(similarity: StorySimilarity, chat_id: int, entries: list[Entry]) -> list[tuple[Entry, Entry]]:
    """The likeliest pairs, each with its better entry first."""
    # An update says only what is new, so it cannot stand for another story.
    fresh = {entry.story_id: entry for entry in entries if entry.role == Role.NEW}
    ids = list(fresh)
    near = similarity.near_pairs(chat_id, ids)
    by_likeness = sorted(
        _mixed_script_pairs(similarity.embedder, [entry.title for entry in fresh.values()]), reverse=True
    )
    alike = [(ids[a], ids[b]) for _, a, b in by_likeness]
    half = MOST_PAIRS // 2
    pairs = dict.fromkeys(map(frozenset, [*near[:half], *alike, *near[half:]]))
    split = set(map(frozenset, similarity.split_pairs(chat_id, ids)))
    ordered = (sorted(pair, key=ids.index) for pair in pairs if pair not in split)
    return [(fresh[first], fresh[second]) for first, second in ordered][:MOST_PAIRS]


def _mixed_script_pairs(embedder: Embedder, titles: Sequence[str]) -> Iterator[tuple[float, int, int]]:
    """Word overlap fails where Chinese meets Latin letters, within a title or between two."""
    from rapidfuzz.fuzz import ratio

    latin = [{term for term in terms(title) if term.isascii() and not term.isdigit()} for title in titles]
    mixed = [
        (a, b)
        for a, b in combinations(range(len(titles)), 2)
        if has_unspaced(titles[a] + titles[b]) and (latin[a] or latin[b])
    ]
    if not mixed:
        return
    vectors = embedder.embed(titles)
    meaning = embedder.likeness(vectors @ vectors.T)
    for a, b in mixed:
        spelling = ratio(simplified(titles[a]).casefold(), simplified(titles[b]).casefold()) / 100
        similarity = max(spelling, float(meaning[a, b]))
        overlap = len(latin[a] & latin[b]) / len(latin[a] | latin[b])
        if similarity >= ALIKE or (similarity >= ALIKE_WITH_OVERLAP and overlap >= OVERLAP):
            yield similarity, a, b
