"""Finds the boilerplate in some of a feed's items.

Feeds repeat news too: the background in each report of one affair, the advice in each flood warning. So a
piece is boilerplate only if the items that hold it are about different things, and it is about none of them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline.ingest.boilerplate.pieces import SHORTEST, key_of, label_of, paragraphs, size_of
from pipeline.text.sentences import sentences
from pipeline.text.terms import has_unspaced, terms

_FEWEST = 3  # Unrelated items that must hold a piece. Two do, if they are all there is or hold nothing else.
_SHARE, _LABEL_SHARE = 0.2, 0.8  # Of the items. A sponsor may have only some of them.
_RELATED = 0.15  # The share of the smaller of two sets of terms that is in the other.
_RELATED_HEADLINES = 0.4
_OPENING = 300  # Characters that say what an item is about.
_END = 12  # Paragraphs are split into sentences only if they begin or end in the same characters.
_EDGE = 2  # Paragraphs at each end, where even a short one may be boilerplate.
_LONGEST = 3000  # Bytes. More than this is an article that was posted twice.
_LINE = re.compile(r".+")
_SERIES = re.compile(r".{1,40}?(?:[:：|｜】\]]| [-–—] )")
_GRAMMAR = re.compile(r"[\u3041-\u309f]+|\d+")


class Sample(NamedTuple):
    title: str
    text: str


class _Subject(NamedTuple):
    headline: frozenset[str]
    opening: frozenset[str]


def find_boilerplate(samples: Sequence[Sample]) -> list[str]:
    """The keys of its pieces."""
    # One headline is one item, as the feed or the page gives it, before or after an edit.
    total = len({sample.title for sample in samples})
    repeated = {piece: held for piece, held in _holders(samples).items() if len(held) > 1}
    subjects: dict[Sample, _Subject] = {}
    series = _series(sample.title for sample in samples)
    found = []
    for piece, held in repeated.items():
        is_label = label_of(held[0].text) == piece
        is_whole = all(len(s.text) <= _LONGEST and not _own_text(s, repeated) for s in held)
        needed = 2 if is_whole or len(held) == total else max(_FEWEST, _SHARE * total / 2)
        share = _LABEL_SHARE if is_label else 0 if is_whole else _SHARE
        if len(held) < max(needed, share * total) or size_of(piece) > _LONGEST:
            continue
        if not (is_label or any(piece in line for line in paragraphs(held[0].text))):
            continue
        for sample in held:
            if sample not in subjects:
                headline = _topic(_without_series(sample.title, series))
                subjects[sample] = _Subject(headline, headline | _topic(_own_text(sample, repeated)))
        about = [subjects[sample] for sample in held]
        if _count_unrelated(about) >= needed and (is_label or not _is_on_topic(_topic(piece), about)):
            found.append(key_of(piece))
    return found


def _holders(samples: Sequence[Sample]) -> dict[str, list[Sample]]:
    split = [(sample, lines) for sample in dict.fromkeys(samples) if (lines := _LINE.findall(sample.text))]
    starts = Counter(lines[0][:_END] for _, lines in split)
    ends = Counter(lines[-1][-_END:] for _, lines in split)
    holders: defaultdict[str, dict[str, Sample]] = defaultdict(dict)
    for sample, lines in split:
        pieces = [line for line in lines if size_of(line) >= SHORTEST]
        pieces += [*lines[:_EDGE], *lines[-_EDGE:], label_of(sample.text)]
        pieces += sentences(lines[0]) if starts[lines[0][:_END]] > 1 else ()
        pieces += sentences(lines[-1]) if ends[lines[-1][-_END:]] > 1 else ()
        for piece in filter(None, pieces):
            holders[piece][sample.title] = sample
    return {piece: list(held.values()) for piece, held in holders.items()}


def _own_text(sample: Sample, repeated: dict[str, list[Sample]]) -> str:
    """The opening, without what other items have too."""
    own = ""
    for line in sample.text.split("\n"):
        if line not in repeated:
            own += "".join(f"{said} " for said in sentences(line) if said not in repeated)
        if len(own) > _OPENING:
            break
    return own[:_OPENING]


def _series(titles: Iterable[str]) -> set[str]:
    """The openings, such as "Episode 12:", that headlines share."""
    openings = Counter(
        re.sub(r"\d+", "", found[0]) for title in set(titles) if (found := _SERIES.match(title))
    )
    return {opening for opening, count in openings.items() if count > 1}


def _without_series(title: str, series: set[str]) -> str:
    found = _SERIES.match(title)
    return title[found.end() :] if found and re.sub(r"\d+", "", found[0]) in series else title


def _topic(text: str) -> frozenset[str]:
    """In any language, the shortest words are mostly grammar."""
    return frozenset(t for t in terms(text) if (len(t) > 3 or has_unspaced(t)) and not _GRAMMAR.fullmatch(t))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / (min(len(one), len(other)) or 1)


def _count_unrelated(subjects: Sequence[_Subject]) -> int:
    apart: list[_Subject] = []
    for subject in subjects:
        if subject.opening and not any(
            _overlap(subject.headline, other.headline) >= _RELATED_HEADLINES
            or _overlap(subject.opening, other.opening) >= _RELATED
            for other in apart
        ):
            apart.append(subject)
    return len(apart)


def _is_on_topic(piece: frozenset[str], subjects: Sequence[_Subject]) -> bool:
    """Whether it speaks of what half of the headlines do, or names something that every item opens with."""
    if 2 * sum(bool(piece & subject.headline) for subject in subjects) >= len(subjects):
        return True
    return bool(piece.intersection(*(subject.opening for subject in subjects)))
