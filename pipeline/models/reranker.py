"""A small multilingual cross-encoder that reads a question together with a passage."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.models.checkpoint import ModelError
from pipeline.models.encoder import Encoder, Vectors
from pipeline.models.files import is_whole, prepare_model

log = logging.getLogger(__name__)

OFF = "off"
MOST_TOKENS = 160
RETRY_SECONDS = 24 * 3600
# The layers above the encoder, as XLM-R and as BERT name them.
_HEADS = (("classifier.dense", "classifier.out_proj"), ("pooler.dense", "classifier"))


class Reranker:
    """A question never waits for its download: until it is there, answers go without."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._encoder = Encoder(self._model)
        self._fetching: threading.Thread | None = None
        self._retry_at = 0.0
        self.problem: ModelError | None = None

    @property
    def is_missing(self) -> bool:
        """Or damaged."""
        return self._model.lower() != OFF and not is_whole(self._model)

    @property
    def is_ready(self) -> bool:
        return self._model.lower() != OFF and not self.is_missing and self._head is not None

    @property
    def is_downloading(self) -> bool:
        return bool(self._fetching and self._fetching.is_alive())

    def start_download(self) -> None:
        """If it is missing. The download has a thread of its own, so that it never holds up a shutdown."""
        if time.monotonic() >= self._retry_at and self.is_missing:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            self._fetching = threading.Thread(target=self._download, daemon=True)
            self._fetching.start()

    def fetch(self, stop: Callable[[], bool]) -> None:
        """Waits for the download too."""
        self.start_download()
        while self._fetching and self.is_downloading and not stop():
            self._fetching.join(0.2)

    def score(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        """The log-odds that each passage answers its question."""
        assert self._head is not None
        inner, inner_bias, outer, outer_bias = self._head
        tokens = self._encoder.tokenize(pairs, MOST_TOKENS)
        scores = np.zeros(len(pairs))
        for at, states in enumerate(self._encoder.states(tokens)):
            scores[at] = (outer @ np.tanh(inner @ states[0] + inner_bias) + outer_bias)[0]
        return scores

    def _download(self) -> None:
        try:
            prepare_model(self._model)
            self._retry_at = 0.0
        except ModelError as error:
            self.problem = error
            log.warning("Answers go without the reranker: %s", error)

    @cached_property
    def _head(self) -> list[Vectors] | None:
        weights = self._encoder.head()
        for layers in _HEADS:
            names = [f"{layer}.{part}" for layer in layers for part in ("weight", "bias")]
            if all(name in weights for name in names):
                return [weights[name] for name in names]
        log.warning("Answers go without the reranker: %s is not a cross-encoder", self._model)
        return None
