"""A small classifier of short English and Chinese texts: logistic regression on hashed n-grams.

tests/training/text_classifier.py fits it. The embedder's vector may be a feature too. Vectors of different
models cannot be compared, so such a classifier also has weights fitted without it, which serve any other.
"""

import re
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from pipeline.text.terms import UNSPACED, simplified

Vectors = NDArray[np.float32]
LONGEST_TEXT = 400  # Characters. The rest is not read.

_TOKEN = re.compile(rf"[^\W\d_{UNSPACED}]+|\d+|\S")
_DIGIT = re.compile(r"\d")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")


class Sample(NamedTuple):
    text: str
    flags: Sequence[str] = ()  # Whatever else is known of it, such as "has-price".
    numbers: Sequence[float] = ()  # As many as in the fit, each of about unit size.


def ngrams(sample: Sample) -> NDArray[np.uint32]:
    """The sorted hashes of its words, runs of words, runs of letters and flags. A Han character is a word."""
    text = unicodedata.normalize("NFKC", simplified(sample.text[:LONGEST_TEXT])).casefold()
    words = ["<", *_TOKEN.findall(_DIGIT.sub("0", _APOSTROPHE.sub("", text))), ">"]
    grams = [*map(" ".join, pairwise(words)), *map(" ".join, zip(words, words[1:], words[2:], strict=False))]
    found = set(_hashes([*grams, *("!" + flag for flag in sample.flags)]))
    found.update(*map(_word_hashes, words))
    return np.sort(np.fromiter(found, np.uint32, len(found)))


@lru_cache(maxsize=20_000)
def _word_hashes(word: str) -> Sequence[int]:
    edged = f"<{word}>" if len(word) > 2 else ""
    runs = ("~" + edged[at : at + n] for n in (3, 4) for at in range(len(edged) - n + 1))
    return array("I", _hashes([word, *runs]))


def _hashes(grams: Sequence[str]) -> Iterator[int]:
    return map(crc32, "\n".join(grams).encode(errors="replace").split(b"\n"))


class Weights(NamedTuple):
    """Each has a column for each label."""

    ngrams: NDArray[np.int8]  # A row for each known hash.
    scale: Vectors  # Turns a column of `ngrams` back into weights.
    dense: Vectors  # The bias, a row for each of a sample's numbers, then one for each of the vector's.


@dataclass(frozen=True)
class TextClassifier:
    labels: tuple[str, ...]
    hashes: NDArray[np.uint32]
    plain: Weights
    embedder: str = ""  # The name of the one whose vectors `embedded` was fitted on.
    embedded: Weights | None = None

    @classmethod
    def load(cls, path: Path) -> "TextClassifier":
        with np.load(path) as file:
            plain, embedded = (
                Weights(*(file[f"{kind}_{part}"] for part in Weights._fields))
                if f"{kind}_scale" in file
                else None
                for kind in ("plain", "embedded")
            )
            assert plain
            return cls(tuple(file["labels"].tolist()), file["hashes"], plain, str(file["embedder"]), embedded)

    def probabilities(self, sample: Sample, vector: Vectors | None = None) -> dict[str, float]:
        """By label. Give `vector` only if the embedder that made it has the name in `self.embedder`."""
        weights, dense = self.plain, np.array([1, *sample.numbers], np.float32)
        if vector is not None and self.embedded:
            weights, dense = self.embedded, np.concatenate([dense, vector])
        rows, value = known_rows(self.hashes, ngrams(sample))
        scores = weights.ngrams[rows].sum(axis=0) * weights.scale * value + dense @ weights.dense
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


def known_rows(known: NDArray[np.uint32], hashes: NDArray[np.uint32]) -> tuple[NDArray[np.intp], float]:
    """Where a text's hashes stand among the known ones, and the value that gives them all unit length."""
    rows = np.minimum(np.searchsorted(known, hashes), len(known) - 1)
    return rows[known[rows] == hashes], float(len(hashes) ** -0.5)
