"""What clustering keeps of a text: its weighted words, its facts and a cheap vector."""

import math
import re
import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pipeline.text.dates import find_dates
from pipeline.text.facts import facts_of, name_terms
from pipeline.text.language import language_of

# Raise this when profiles are made differently, so that the stored ones are made again.
METHOD = 3
HASH_BITS = 20
_FEW_TERMS = 26
_OPENING_CHARACTERS = 900
_DIGIT = re.compile(r"[\d第]")
_HEADER = struct.Struct("<??HHH")
# Chinese takes about twice as many terms, and a third as many characters, to say the same.
_TERMS_READ, _MOST_WORDS, _FACT_CHARACTERS, _LEAD_CHARACTERS = 300, 160, 600, 300
# An issue, episode or version number. A bare number is none: a death toll rises within one story.
_EDITION = re.compile(
    r"(?:#|\b(?:no|issue|vol|volume|episode|ep|week|part|day|edition)\b\.? ?#?|第|\bv(?=\d+\.\d))(\d[\d.]*)"
    r"|第([一二三四五六七八九十百零〇]+)[期集辑周]|(?<![\d.])(\d+\.\d+\.\d+)",
    re.IGNORECASE,
)


class FeatureGroup(IntEnum):
    """The kinds of feature. A feature's id is its channel, followed by the bits of a hash."""

    WORDS = 0
    LETTERS = 1  # Runs of letters in the opening, which match where spellings or inflections differ.
    NAMES = 2
    NUMBERS = 3
    DATES = 4
    EDITIONS = 5
    SUBJECTS = 6  # The words of the names in the headline and lead.


@dataclass(frozen=True, slots=True)
class Profile:
    chinese: bool
    roundup: bool
    length: int  # In terms, as far as they were read.
    title_words: int  # Features start with the words in order of first use, so these are the headline's.
    features: NDArray[np.uint32]
    weights: NDArray[np.float16]
    sketch: bytes

    @property
    def is_short(self) -> bool:
        """Little more than a headline, so that words alone are weak evidence."""
        return self.length < _FEW_TERMS * (1 + self.chinese)

    def pack(self) -> bytes:
        header = _HEADER.pack(self.chinese, self.roundup, self.length, self.title_words, len(self.features))
        return header + self.features.tobytes() + self.weights.tobytes() + self.sketch

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        chinese, roundup, length, title_words, count = _HEADER.unpack_from(packed)
        features = np.frombuffer(packed, np.uint32, count, _HEADER.size)
        weights = np.frombuffer(packed, np.float16, count, _HEADER.size + 4 * count)
        sketch = packed[_HEADER.size + 6 * count :]
        return cls(chinese, roundup, length, title_words, features, weights, sketch)


def opening(title: str, text: str) -> str:
    """The headline and what follows it. Some feeds have no headlines, and repeat the first sentence."""
    return f"{title[:300]}\n{text.removeprefix(title)[:_OPENING_CHARACTERS]}".strip()


def make_profile(
    start: str, title_terms: Sequence[str], text_terms: Sequence[str], sketch: bytes, roundup: bool
) -> Profile:
    """`start` is the text's `opening`."""
    chinese = language_of(start) == "zh"
    scale = 1 + chinese
    repeated = len(title_terms) if text_terms[: len(title_terms)] == title_terms else 0
    read = [*title_terms[:100], *text_terms[repeated : repeated + _TERMS_READ * scale]]
    counts: dict[str, float] = {}
    for term, weight in zip(read, _FADING[chinese], strict=False):
        counts[term] = counts.get(term, 0) + weight
    words = list(counts)[: _MOST_WORDS * scale]

    title = start.partition("\n")[0]
    facts = facts_of(start[: _FACT_CHARACTERS // (3 if chinese else 1)])
    others = {
        FeatureGroup.LETTERS: _letters(read[: 25 * scale]),
        FeatureGroup.NAMES: facts.names,
        FeatureGroup.NUMBERS: map(repr, facts.numbers),
        FeatureGroup.DATES: facts.dates,
        FeatureGroup.EDITIONS: _editions(title) if _DIGIT.search(title) else (),
        FeatureGroup.SUBJECTS: name_terms(start[: _LEAD_CHARACTERS // (3 if chinese else 1)]) & counts.keys(),
    }
    features = _hashed(FeatureGroup.WORDS, words)
    for channel, found in others.items():
        features += sorted(_hashed(channel, found))
    weights = np.ones(len(features), np.float16)
    weights[: len(words)] = np.log1p([2 * counts[word] for word in words])
    headline = min(len(set(title_terms[:100])), len(words))
    return Profile(chinese, roundup, len(read), headline, np.array(features, np.uint32), weights, sketch)


def _hashed(channel: FeatureGroup, features: Iterable[str]) -> list[int]:
    prefix, mask = channel << HASH_BITS, (1 << HASH_BITS) - 1
    return [prefix | zlib.crc32(feature.encode(errors="replace")) & mask for feature in features]


def _letters(read: Sequence[str]) -> set[str]:
    runs: set[str] = set()
    for term in read:
        if term < "\u3000":
            runs.update(f"_{term}"[at : at + 4] for at in range(max(1, len(term) - 2)))
        else:
            runs.update(term)
    return runs


def _editions(title: str) -> set[str]:
    numbered = {match[match.lastindex or 0].rstrip(".") for match in _EDITION.finditer(title)}
    return numbered or {f"{date.month}-{date.day}" for date in find_dates(title) if date.month and date.day}


# The first words of a report say the most about its event.
_FADING = [[1 / math.sqrt(1 + place / pace) for place in range(100 + 2 * _TERMS_READ)] for pace in (50, 100)]
