"""Tells letters that spell words, in English or pinyin, from letters drawn at random."""

from array import array
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# For each letter after two others, how much likelier it is in words than by chance. A signed byte each.
WEIGHTS = Path(__file__).with_name("word_shapes.bin")
SYMBOLS = 27  # The start of a word, and a to z.
SCALE = 16  # Steps to a bit.
_SHORT_WORD = 8


def is_spelt(letters: str) -> bool:
    """A long run is likelier to be a token, so it has to be more plainly words."""
    return word_odds(letters) > max(0, len(letters) - _SHORT_WORD) * 0.75


def word_odds(letters: str) -> float:
    """In bits, for lower-case ASCII letters. Above zero, words explain them better than chance does."""
    weights = _weights()
    return sum(weights[index] for index in trigrams(letters)) / SCALE


def trigrams(letters: str) -> Iterator[int]:
    index = 0
    for letter in letters:
        index = (index * SYMBOLS + ord(letter) - ord("a") + 1) % SYMBOLS**3
        yield index


@cache
def _weights() -> "array[int]":
    return array("b", WEIGHTS.read_bytes())
