"""Has a model read the shortlist: the reranker, or the embedding model while there is none."""

import logging

import numpy as np

from pipeline.answers.candidates import Candidates, column
from pipeline.models.checkpoint import ModelError
from pipeline.models.embedder import Embedder
from pipeline.models.reranker import Reranker
from pipeline.search.passages import Table
from pipeline.search.question import Question

log = logging.getLogger(__name__)

RERANKER, EMBEDDER = "reranker", "embedder"
_HEADLINE_HELPS = 0.2
_EMBEDDED_TOKENS = 96


class SentenceReader:
    def __init__(self, reranker: Reranker, embedder: Embedder) -> None:
        self._reranker = reranker
        self._embedder = embedder

    def best_reader(self) -> str:
        return RERANKER if self._reranker.is_ready else EMBEDDER

    def read(self, reader: str, question: Question, candidates: Candidates, is_follow_up: bool) -> Table:
        """How well each sentence answers, scaled to about the size of the other signs."""
        if reader == RERANKER:
            return self._reranker.score(_with_context(question, candidates, is_follow_up)) / 4
        try:
            embedder = self._embedder
            vectors = embedder.embed(
                [question.for_models, *(p.text for p in candidates.passages)], _EMBEDDED_TOKENS
            )
            likeness = embedder.likeness(vectors[1:] @ vectors[0]).astype(np.float64)
        except ModelError as error:
            log.warning("Answering by words alone: %s", error)
            likeness = 0.7 * column(candidates.rows, "held")
        return 6 * likeness - 3


def _with_context(question: Question, candidates: Candidates, is_follow_up: bool) -> list[tuple[str, str]]:
    """The reranker knows only questions and passages that stand alone, so each gets the context it lacks."""
    gains = column(candidates.rows, "with_headline") - column(candidates.rows, "held")
    pairs = []
    for passage, gain in zip(candidates.passages, gains, strict=True):
        if is_follow_up:
            topic = " ".join(passage.document.keywords[:2])
            pairs.append((f"{topic} {question.for_models}", f"{topic} {passage.text}"))
        elif gain >= _HEADLINE_HELPS:
            headline = passage.sentences.texts[0][: 40 if passage.document.language == "zh" else 100]
            pairs.append((question.for_models, f"{headline} {passage.text}"))
        else:
            pairs.append((question.for_models, passage.text))
    return pairs
