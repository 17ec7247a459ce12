"""Has a model read the shortlist: the reranker, or the embedding model while there is none."""

import logging

import numpy as np

from pipeline.answers.candidates import Look, column
from pipeline.answers.passages import Table
from pipeline.answers.question import Question
from pipeline.answers.reranker import Reranker
from pipeline.newsroom import Newsroom
from pipeline.stories.checkpoint import ModelError
from pipeline.stories.embedding import Embedder

log = logging.getLogger(__name__)

RERANKER, EMBEDDER = "reranker", "embedder"
_HEADLINE_HELPS = 0.2
_EMBEDDED_TOKENS = 96


def best_reader(room: Newsroom) -> str:
    return RERANKER if room.part(Reranker).is_ready else EMBEDDER


def read(room: Newsroom, reader: str, question: Question, look: Look, is_follow_up: bool) -> Table:
    """How well each sentence answers, scaled to about the size of the other signs."""
    if reader == RERANKER:
        return room.part(Reranker).score(_with_context(question, look, is_follow_up)) / 4
    try:
        embedder = room.part(Embedder)
        vectors = embedder.embed([question.for_models, *(p.text for p in look.passages)], _EMBEDDED_TOKENS)
        likeness = embedder.likeness(vectors[1:] @ vectors[0]).astype(np.float64)
    except ModelError as error:
        log.warning("Answering by words alone: %s", error)
        likeness = 0.7 * column(look.rows, "held")
    return 6 * likeness - 3


def _with_context(question: Question, look: Look, is_follow_up: bool) -> list[tuple[str, str]]:
    """The reranker knows only questions and passages that stand alone, so each gets the context it lacks."""
    gains = column(look.rows, "with_headline") - column(look.rows, "held")
    pairs = []
    for passage, gain in zip(look.passages, gains, strict=True):
        if is_follow_up:
            topic = " ".join(passage.document.keywords[:2])
            pairs.append((f"{topic} {question.for_models}", f"{topic} {passage.text}"))
        elif gain >= _HEADLINE_HELPS:
            headline = passage.sentences.texts[0][: 40 if passage.document.language == "zh" else 100]
            pairs.append((question.for_models, f"{headline} {passage.text}"))
        else:
            pairs.append((question.for_models, passage.text))
    return pairs
