"""Runs a converted BERT model: text to tokens, and tokens to hidden states."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.models.cores import usable_cores
from pipeline.models.files import prepare_model
from pipeline.models.tokenizer import Tokenizer, Tokens, load_tokenizer

Vectors = NDArray[np.float32]
_MOST_THREADS = 16
_FEW_TEXTS = 4


class Encoder:
    """Each part loads when first used, so work that needs only tokens never pays for the layers."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._loading = threading.Lock()
        self._tokenizer: Tokenizer | None = None
        self._layers: Any = None

    @property
    def folder(self) -> Path:
        return prepare_model(self._model)

    @property
    def width(self) -> int:
        return int(self._table[0].shape[1])

    def tokenize(self, texts: Sequence[str | tuple[str, str]], max_tokens: int) -> list[Tokens]:
        with self._loading:
            self._tokenizer = self._tokenizer or load_tokenizer(self.folder)
        return [self._tokenizer.encode(text, max_tokens) for text in texts]

    def words(self, ids: NDArray[np.intp]) -> Vectors:
        """Each token's row of the word table. Call `rest` when done."""
        table, scales = self._table
        rows: Vectors = table[ids].astype(np.float32) / scales[ids, None]
        return rows

    def rest(self) -> None:
        """Unmaps the word table, whose pages count as this process's memory once touched."""
        self.__dict__.pop("_table", None)

    def states(self, texts: Sequence[Tokens], threads: int | None = None) -> list[Vectors]:
        """Each text's last layer: a row a token, or one row if the model pools so. All cores by default."""
        layers = self._loaded_layers()

        def run(text: Tokens) -> Any:
            words, types = self.words(np.array(text.ids, np.intp)), np.array(text.type_ids, np.int64)
            return layers.run(None, {"words": words[None], "types": types})[0][0]

        if len(texts) < _FEW_TEXTS:  # Starting threads and mapping the table again would cost more.
            return list(map(run, texts))
        # One text a thread needs no padding, and shares the work better than one text on all threads.
        with ThreadPoolExecutor(threads or min(usable_cores(), _MOST_THREADS), "model") as pool:
            states = list(pool.map(run, texts))
        self.rest()
        return states

    def head(self) -> dict[str, Vectors]:
        """The checkpoint's weights above the encoder, such as a pooler and a classifier, by name."""
        with np.load(self.folder / "head.npz") as weights:
            return dict(weights)

    @cached_property
    def _table(self) -> tuple[NDArray[np.int8], Vectors]:
        folder = self.folder
        words, scales = (np.load(folder / name, mmap_mode="r") for name in ("words.npy", "word_scales.npy"))
        return np.asarray(words), np.asarray(scales)

    def _loaded_layers(self) -> Any:
        with self._loading:
            if self._layers is None:
                os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It would otherwise report to its maker.
                import onnxruntime

                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                options.enable_cpu_mem_arena = False
                self._layers = onnxruntime.InferenceSession(
                    self.folder / "layers.onnx", options, ["CPUExecutionProvider"]
                )
            return self._layers
