"""Turns a BERT or XLM-R checkpoint into an int8 CTranslate2 model, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 in which many checkpoints are stored)
import numpy as np
from ctranslate2.specs import Activation, EmbeddingsMerge, TransformerEncoderModelSpec, TransformerEncoderSpec
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from pipeline.stories.model_files import POOLING_FILE, ModelError
from pipeline.stories.tokens import SENTENCEPIECE_FILE

_ROWS_AT_ONCE = 8192
_WORDS = "embeddings.word_embeddings.weight"


def convert(source: Path, target: Path) -> None:
    """Writes the encoder, its tokenizer, its word table and whatever head the checkpoint has."""
    target.mkdir(parents=True, exist_ok=True)
    try:
        config = json.loads((source / "config.json").read_bytes())
        if config["model_type"] not in {"bert", "xlm-roberta"} or config["hidden_act"] != "gelu":
            raise ValueError(f"{config['model_type']} with {config['hidden_act']}")
        with safe_open(source / "model.safetensors", "numpy") as file:
            stored = file.keys()
            names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in stored}
            words, word_scales = _quantise_table(file.get_slice(names.pop(_WORDS)))
            weights = {short: file.get_tensor(name).astype(np.float32) for short, name in names.items()}
        encoder = _encoder(config, weights)
    except (KeyError, ValueError, TypeError, SafetensorError) as error:
        raise ModelError("stories.model_unreadable", folder=source, cause=error) from error

    encoder.embeddings[0].weight, encoder.embeddings[0].weight_scale = words, word_scales
    spec = TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary([""] * len(words))
    spec.validate()
    spec.save(str(target))
    # The encoder is given ids, so it need not spend time and memory on a vocabulary at each start.
    (target / "vocabulary.json").write_text('["<unk>"]')
    for name in ("tokenizer.json", SENTENCEPIECE_FILE, POOLING_FILE):
        if (source / name).is_file():
            (target / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / name, target / name)
    np.save(target / "words.npy", words)
    np.save(target / "word_scales.npy", word_scales)
    head: dict[str, Any] = {k: v for k, v in weights.items() if not k.startswith(("embeddings.", "encoder."))}
    np.savez(target / "head.npz", **head)


def _encoder(config: dict[str, Any], weights: dict[str, NDArray[np.float32]]) -> Any:
    def linear(spec: Any, *names: str) -> None:
        spec.weight, spec.weight_scale = _quantise(np.concatenate([weights[f"{n}.weight"] for n in names]))
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    first = config["pad_token_id"] + 1 if config["model_type"] == "xlm-roberta" else 0
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"][first:]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        attention = layer.self_attention
        linear(attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    return encoder


def _quantise(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = 127 / np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-9))
    return np.rint(matrix * scales[:, None]).astype(np.int8), scales


def _quantise_table(table: Any) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """In slices: as floats, a multilingual word table and its copies would not fit a small server."""
    count, width = table.get_shape()
    words, scales = np.empty((count, width), np.int8), np.empty(count, np.float32)
    for start in range(0, count, _ROWS_AT_ONCE):
        end = min(start + _ROWS_AT_ONCE, count)
        words[start:end], scales[start:end] = _quantise(table[start:end].astype(np.float32))
    return words, scales
