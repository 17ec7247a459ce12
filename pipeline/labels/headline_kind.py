"""What a headline is: a plain report or not, and of major news or not."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from pipeline.models.encoder import Vectors
from pipeline.models.text_classifier import Sample, TextClassifier

WEIGHTS_FILE = Path(__file__).with_suffix(".npz")  # Written by tests/training/fit_headlines.py.


class HeadlineKind(NamedTuple):
    """Each is a probability."""

    report: float  # It says what happened, unlike an opinion, question, live page, round-up or reaction.
    preview: float  # It says what is about to happen.
    major: float  # Its subject is neither trivia nor local or routine news.


@lru_cache(maxsize=20_000)  # Chats that are due together mostly have the same headlines.
def headline_kind(headline: str) -> HeadlineKind:
    """From its wording alone, which tells a report from the rest as well as its vector does."""
    return _kind(_classifier().probabilities(Sample(headline)))


def embedded_kind(headline: str, vector: Vectors, embedder_name: str) -> HeadlineKind:
    """With the vector, which is better at subjects that the examples lack."""
    if embedder_name != _classifier().embedder:
        return headline_kind(headline)
    return _kind(_classifier().probabilities(Sample(headline), vector))


def _kind(chances: dict[str, float]) -> HeadlineKind:
    """A label is a subject and a form, such as "trivia_report"."""
    report, preview, major = (
        sum(chance for label, chance in chances.items() if part in label.split("_"))
        for part in ("report", "preview", "major")
    )
    return HeadlineKind(report, preview, major)


@cache
def _classifier() -> TextClassifier:
    return TextClassifier.load(WEIGHTS_FILE)
