"""Everything that ingest works out from one text. The text is cut into terms once, for all of it."""

from dataclasses import dataclass

from pipeline.labels.classify import Labels, classify
from pipeline.models.embedder import Embedder, as_bytes
from pipeline.stories.profile import Profile, make_profile, opening
from pipeline.text.terms import terms


@dataclass(frozen=True)
class Analysis:
    title_terms: list[str]
    text_terms: list[str]
    labels: Labels
    profile: Profile


def analyse(embedder: Embedder, title: str, text: str) -> Analysis:
    title_terms, text_terms, labels, start = (
        terms(title),
        terms(text),
        classify(title, text),
        opening(title, text),
    )
    sketch = as_bytes(embedder.sketch([start])[0])
    return Analysis(
        title_terms, text_terms, labels, make_profile(start, title_terms, text_terms, sketch, labels.roundup)
    )
