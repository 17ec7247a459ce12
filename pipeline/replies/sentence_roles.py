"""Tells what a sentence of a report does: give background, say why it matters, look ahead or give a view."""

import re
from collections.abc import Sequence

from pipeline.briefing.summary.standalone import quoted_share
from pipeline.models.embedder import Embedder
from pipeline.models.text_classifier import Sample
from pipeline.replies.models import classifier

MOST_TOKENS = 64
_NEARLY_AS_LIKELY = 0.3
_SHORTLIST = 10  # The embedder reads only the likeliest by their wording.
YEAR = re.compile(r"(?<![\d$,.])(?:19|20)\d\d(?![\d,]\d)")


def sample_of(sentence: str) -> Sample:
    return Sample(sentence, ["year"] * bool(YEAR.search(sentence)), [quoted_share(sentence)])


def chances_of(role: str, sentences: Sequence[str], embedder: Embedder) -> list[float]:
    """A sentence that is far less likely than the best gets none."""
    chances = _chances(role, sentences, embedder)
    least = max(chances, default=0) - _NEARLY_AS_LIKELY
    return [chance if chance >= least else 0.0 for chance in chances]


def _chances(role: str, sentences: Sequence[str], embedder: Embedder) -> list[float]:
    model = classifier("sentence_roles")
    samples = [sample_of(sentence) for sentence in sentences]
    chances = [model.probabilities(sample)[role] for sample in samples]
    if embedder.name != model.embedder:
        return chances
    likeliest = sorted(range(len(samples)), key=lambda at: -chances[at])[:_SHORTLIST]
    vectors = dict(
        zip(likeliest, embedder.embed([sentences[at] for at in likeliest], MOST_TOKENS), strict=True)
    )
    return [
        (chances[at] + model.probabilities(sample, vectors[at])[role]) / 2 if at in vectors else 0.0
        for at, sample in enumerate(samples)
    ]


def looks_ahead(sentence: str) -> bool:
    return classifier("sentence_roles").probabilities(sample_of(sentence))["next"] >= 0.5
