"""Runs a converted BERT model: text to tokens, and tokens to hidden states."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.stories.model_files import prepare_model
from pipeline.stories.tokens import Tokenizer, Tokens, load_tokenizer

Vectors = NDArray[np.float32]
# Small batches waste little on padding, and let a question in between those of a long job.
_TOKENS_A_BATCH = 512


class Encoder:
    """Each part loads when first used, so work that needs only tokens never pays for the layers."""

    def __init__(self, model: str, threads: int = 1) -> None:
        self._threads = threads
        self._model = model
        self._loading = threading.Lock()
        self._tokenizer: Tokenizer | None = None
        self._layers: Any = None

    @property
    def folder(self) -> Path:
        return prepare_model(self._model)

    def tokenize(self, texts: Sequence[str | tuple[str, str]], max_tokens: int) -> list[Tokens]:
        with self._loading:
            self._tokenizer = self._tokenizer or load_tokenizer(self.folder)
        return [self._tokenizer.encode(text, max_tokens) for text in texts]

    def states(self, texts: Sequence[Tokens]) -> Iterator[tuple[int, Vectors]]:
        """Each text's position in `texts` with its last layer, a row a token. Longest texts first."""
        order = sorted(range(len(texts)), key=lambda at: -len(texts[at].ids))
        start = 0
        while start < len(order):
            batch = order[start : start + max(1, _TOKENS_A_BATCH // len(texts[order[start]].ids))]
            start += len(batch)
            output = self._loaded_layers().forward_batch(
                [texts[at].ids for at in batch], token_type_ids=[texts[at].type_ids for at in batch]
            )
            for at, states in zip(batch, np.array(output.last_hidden_state), strict=True):
                yield at, states[: len(texts[at].ids)]

    def head(self) -> dict[str, Vectors]:
        """The checkpoint's weights above the encoder, such as a pooler and a classifier, by name."""
        with np.load(self.folder / "head.npz") as weights:
            return dict(weights)

    def _loaded_layers(self) -> Any:
        with self._loading:
            if self._layers is None:
                import ctranslate2

                self._layers = ctranslate2.Encoder(
                    str(self.folder), compute_type="int8", intra_threads=self._threads
                )
            return self._layers
