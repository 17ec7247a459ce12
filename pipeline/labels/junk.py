"""Adverts and filler, told by a fitted classifier from the headline and the first lines."""

import math
import re
from functools import cache
from pathlib import Path
from typing import Literal

from pipeline.labels.text_sample import TextSample
from pipeline.models.text_classifier import Sample, TextClassifier

Junk = Literal["advert", "filler"]

WEIGHTS_FILE = Path(__file__).with_suffix(".npz")  # Written by tests/training/fit_headlines.py.
_OPENING = {False: 300, True: 120}  # Characters, by whether the text is Chinese.
# In log odds. An advert may have an innocent headline or first line, so either clears it only so far.
_MOST_AGAINST = -1.75
_PAID = (
    r"(?:sponsor(?:ed)?(?: post| content)?|advertisement|advertorial|paid (?:post|content)|partner content"
    r"|广告|推广|赞助|软文)"
)
# A publisher's own mark needs no judging.
_LABELLED = re.compile(
    rf"[\[(【（]{_PAID}[\])】）]|^{_PAID}(?: ?[:：|｜丨]| [–—-] )|\| {_PAID}$|^sponsored by |#ad\b|^\[ad\]"
    rf"|^ad:"
)
# Show notes and newsletters carry their sponsor's words after their own.
_SPONSOR_SLOT = re.compile(r"(?is)(?<=.{20})(?:sponsored by|brought to you by|our sponsors?|本期.{0,12}赞助)")


def junk_of(sample: TextSample) -> Junk | None:
    if _LABELLED.search(sample.headline):
        return "advert"
    opening = sample.opening.removeprefix(sample.title).strip()[: _OPENING[sample.chinese]]
    opening = _SPONSOR_SLOT.split(opening, 1)[0]
    read = [_classifier().probabilities(Sample(text)) for text in (sample.title, opening) if text]
    if sum(max(_log_odds(1 - chances["keep"]), _MOST_AGAINST) for chances in read) <= 0:
        return None
    return "advert" if sum(chances["advert"] - chances["filler"] for chances in read) > 0 else "filler"


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


@cache
def _classifier() -> TextClassifier:
    return TextClassifier.load(WEIGHTS_FILE)
