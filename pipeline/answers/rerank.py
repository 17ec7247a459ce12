"""The three ways in which a model reads sentences, from the cheapest to the best."""

import logging
from collections.abc import Sequence

import numpy as np

from pipeline.answers.candidates import Candidates, column
from pipeline.models.checkpoint import ModelError
from pipeline.models.embedder import Embedder
from pipeline.models.reranker import Reranker
from pipeline.search import word_vectors
from pipeline.search.passages import Table
from pipeline.search.question import Question

log = logging.getLogger(__name__)

_HEADLINE_HELPS = 0.2
_EMBEDDED_TOKENS = 96


class SentenceReader:
    """Scores are scaled to about the size of the other signs."""

    def __init__(self, reranker: Reranker, embedder: Embedder) -> None:
        self._reranker = reranker
        self._embedder = embedder

    @property
    def can_rerank(self) -> bool:
        return self._reranker.is_ready

    @property
    def is_incomplete(self) -> bool:
        """Whether the reranker is on its way."""
        return self._reranker.is_downloading

    def matches(self, words: Sequence[str], sentences: Sequence[str]) -> Table:
        """How nearly each sentence holds each word, by the embedding model's word table."""
        try:
            return word_vectors.matches(self._embedder, words, sentences).astype(np.float64)
        except ModelError:
            return np.zeros((len(sentences), len(words)))

    def likeness(self, question: Question, candidates: Candidates) -> Table:
        """How near each sentence is to the question, by the whole embedding model."""
        try:
            texts = [question.for_models, *(passage.text for passage in candidates.passages)]
            vectors = self._embedder.embed(texts, _EMBEDDED_TOKENS)
            likeness = self._embedder.likeness(vectors[1:] @ vectors[0]).astype(np.float64)
        except ModelError as error:
            log.warning("Answering by words alone: %s", error)
            likeness = 0.7 * column(candidates.rows, "held")
        return 6 * likeness - 3

    def rerank(self, question: Question, candidates: Candidates, is_follow_up: bool) -> Table:
        """How well each sentence answers, by the model that reads the two together."""
        return self._reranker.score(_with_context(question, candidates, is_follow_up)) / 4


def likeness_of(scores: Table) -> Table:
    """`SentenceReader.likeness`, back on the embedder's scale from 0 to 1."""
    return (scores + 3) / 6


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
