"""Turns text into vectors with the embedding model."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.stories.encoder import Encoder, Vectors
from pipeline.stories.model_files import POOLING_FILE, model_folder

if TYPE_CHECKING:
    from pipeline.newsroom import Newsroom


class Embedder:
    def __init__(self, room: "Newsroom") -> None:
        self.encoder = Encoder(room.settings.embedding_model)
        # Vectors made under different names cannot be compared.
        self.name = model_folder(room.settings.embedding_model).name

    def embed(self, texts: Sequence[str], max_tokens: int = 128) -> Vectors:
        """A unit row for each text, from the whole model. Its cost grows with the number of tokens."""
        vectors = np.zeros((len(texts), self._words.shape[1]), np.float32)
        for at, states in self.encoder.states(self.encoder.tokenize(texts, max_tokens)):
            vectors[at] = states[0] if self._pools_first_token else states.mean(axis=0)
        return unit(vectors)

    @cached_property
    def _pools_first_token(self) -> bool:
        file = self.encoder.folder / POOLING_FILE
        return file.is_file() and bool(json.loads(file.read_bytes()).get("pooling_mode_cls_token"))

    @cached_property
    def _words(self) -> NDArray[np.int8]:
        words: NDArray[np.int8] = np.load(self.encoder.folder / "words.npy", mmap_mode="r")
        return words


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return scaled
