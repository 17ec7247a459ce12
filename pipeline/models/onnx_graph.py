"""Builds a BERT encoder as an ONNX graph with int8 weights.

The graph takes word vectors, not ids. The word table is nine tenths of a multilingual model, and this
leaves it on the disk.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Weights = dict[str, NDArray[np.float32]]

_BLOCK = 128  # Weights that share one scale.
_CONTRIBUTED = "com.microsoft"


def encoder_graph(config: dict[str, Any], weights: Weights, *, first_token_only: bool) -> bytes:
    """From `words` and `types` to the last layer. Where only its first row is read, only that is made."""
    graph = _Graph(weights, config["layer_norm_eps"])
    first = config["pad_token_id"] + 1 if config["model_type"] == "xlm-roberta" else 0
    places = graph.rows(weights["embeddings.position_embeddings.weight"][None, first:], graph.length("types"))
    types = graph.node("Gather", weights["embeddings.token_type_embeddings.weight"], "types")
    states = graph.normalised_sum(graph.node("Add", "words", types), places, "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        keys, values = (graph.linear(states, f"{layer}.attention.self.{part}") for part in ("key", "value"))
        if first_token_only and number == config["num_hidden_layers"] - 1:
            states = graph.rows(states, np.array([1]))
        queries, heads = graph.linear(states, f"{layer}.attention.self.query"), config["num_attention_heads"]
        seen = graph.node("MultiHeadAttention", queries, keys, values, domain=_CONTRIBUTED, num_heads=heads)
        seen = graph.linear(seen, f"{layer}.attention.output.dense")
        states = graph.normalised_sum(states, seen, f"{layer}.attention.output")
        wide = graph.node("Gelu", graph.linear(states, f"{layer}.intermediate.dense"), domain=_CONTRIBUTED)
        states = graph.normalised_sum(states, graph.linear(wide, f"{layer}.output.dense"), f"{layer}.output")

    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "tokens", "width"]),
        helper.make_tensor_value_info("types", TensorProto.INT64, ["tokens"]),
    ]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIBUTED, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


def quantise(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Along the last axis: whole numbers, and the scale that they are to be divided by."""
    scales = 127 / np.maximum(np.abs(matrix).max(axis=-1), np.float32(1e-9))
    return np.rint(matrix * scales[..., None]).astype(np.int8), scales


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights, self._epsilon = weights, epsilon

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self.nodes.append(helper.make_node(kind, names, [result := f"v{len(self.nodes)}"], **attributes))
        return result

    def length(self, sequence: str) -> str:
        return self.node("Shape", sequence)

    def rows(self, states: str | NDArray[Any], count: str | NDArray[Any]) -> str:
        return self.node("Slice", states, np.array([0]), count, np.array([1]))

    def normalised_sum(self, one: str, other: str, name: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.node(
            "LayerNormalization", self.node("Add", one, other), gain, bias, epsilon=self._epsilon
        )

    def linear(self, states: str, name: str) -> str:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        outer, inner = weight.shape
        whole, scales = quantise(np.pad(weight, ((0, 0), (0, -inner % _BLOCK))).reshape(outer, -1, _BLOCK))
        shifted = (whole.astype(np.int16) + 128).astype(np.uint8)
        # Level 4 multiplies in int8 too.
        form = {"K": inner, "N": outer, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        return self.node(
            "MatMulNBits", states, shifted, 1 / scales, "", "", bias, domain=_CONTRIBUTED, **form
        )

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, name := f"c{len(self.constants)}"))
        return name
