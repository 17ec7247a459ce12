"""Meaning from the embedding model's word table alone, at a hundredth of the cost of the whole model."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.models.embedder import Embedder, unit
from pipeline.models.encoder import Vectors

PASSAGE_TOKENS = 192
_HEADLINE_TOKENS, _SENTENCE_TOKENS, _WORD_TOKENS = 40, 128, 8
_UNRELATED = 0.2  # The cosine that a word has with the nearest of any sentence's words.

Ids = NDArray[np.intp]


def passages(embedder: Embedder, title: str, text: str, most: int) -> Vectors:
    """A unit row for each stretch of the text, read with its headline. A short tail is not worth its own."""
    [headline] = token_ids(embedder, [title], _HEADLINE_TOKENS)
    [body] = token_ids(embedder, [text], most * PASSAGE_TOKENS)
    parts = np.array_split(body, max(1, round(len(body) / PASSAGE_TOKENS)))
    return _summed(embedder, [np.concatenate([headline, part]) for part in parts])


def queries(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    return _summed(embedder, token_ids(embedder, texts, PASSAGE_TOKENS))


def matches(embedder: Embedder, words: Sequence[str], sentences: Sequence[str]) -> Vectors:
    """From 0 to 1, how nearly each sentence (a row) holds each word (a column), in any wording."""
    table = np.zeros((len(sentences), len(words)), np.float32)
    if not table.size:
        return table
    # The unknown token stands for a sentence that has no other.
    held = [ids if len(ids) else np.array([3]) for ids in token_ids(embedder, sentences, _SENTENCE_TOKENS)]
    pieces, places = np.unique(np.concatenate(held), return_inverse=True)
    starts = np.cumsum([0, *map(len, held[:-1])])
    known = unit(embedder.encoder.words(pieces))
    for at, ids in enumerate(token_ids(embedder, words, _WORD_TOKENS)):
        cosines = known @ unit(embedder.encoder.words(ids)).T
        nearest = np.maximum.reduceat(cosines[places], starts)
        table[:, at] = nearest @ rarity(ids) / max(float(rarity(ids).sum()), 1e-9)
    scaled: Vectors = np.clip((table - _UNRELATED) / (1 - _UNRELATED), 0, 1)
    return scaled


def token_ids(embedder: Embedder, texts: Sequence[str], most: int) -> list[Ids]:
    return [np.array(tokens.ids[1:-1], np.intp) for tokens in embedder.encoder.tokenize(texts, most + 2)]


def rarity(ids: Ids) -> Vectors:
    """A vocabulary lists its commonest pieces first, and they say the least."""
    return np.log1p(ids / 100).astype(np.float32)


def _summed(embedder: Embedder, texts: Sequence[Ids]) -> Vectors:
    return unit(np.array([rarity(ids) @ embedder.encoder.words(ids) for ids in texts], np.float32))
