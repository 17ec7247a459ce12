"""The classifiers that read replies. tests/training/fit_intents.py and fit_sentence_roles.py fit them."""

from functools import cache
from pathlib import Path

from pipeline.models.text_classifier import TextClassifier

FOLDER = Path(__file__).with_name("weights")


@cache
def classifier(name: str) -> TextClassifier:
    return TextClassifier.load(FOLDER / f"{name}.npz")
