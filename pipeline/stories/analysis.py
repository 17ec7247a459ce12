"""Everything that ingest works out from one text. The text is cut into terms once, for all of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pipeline.labels.classify import Labels, classify
from pipeline.stories.profile import Profile, make_profile, opening
from pipeline.text.terms import terms

if TYPE_CHECKING:  # A worker process has no use for the model, nor for the settings that it imports.
    from pipeline.models.embedder import Embedder


@dataclass(frozen=True)
class Analysis:
    title_terms: list[str]
    text_terms: list[str]
    labels: Labels
    profile: Profile


def analyse(embedder: "Embedder", title: str, text: str, of_words: Analysis | None = None) -> Analysis:
    """`of_words` is what `analyse_words` made of the text, if that has been done."""
    found = of_words or analyse_words([(title, text)])[0]
    return replace(found, profile=replace(found.profile, sketch=embedder.packed_sketch(opening(title, text))))


def analyse_words(texts: Sequence[tuple[str, str]]) -> list[Analysis]:
    """The part that needs no model, for each headline and text. The profiles lack their sketches."""
    found = []
    for title, text in texts:
        title_terms, text_terms, labels = terms(title), terms(text), classify(title, text)
        profile = make_profile(opening(title, text), title_terms, text_terms, b"", labels.roundup)
        found.append(Analysis(title_terms, text_terms, labels, profile))
    return found
