"""Converting an XLM-RoBERTa model from safetensors to int8, without PyTorch.

It runs once, as a script in a process of its own, so that its memory is given back:

    python convert.py PUBLISHED_FOLDER CONVERTED_FOLDER

Nine tenths of the weights are the table of token vectors, of which a team uses few rows. So the
table is kept outside the graph, where it can be memory-mapped and shared between processes.
"""

import json
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors import safe_open

Array = NDArray[np.float32]

_TOKEN_TABLE = "embeddings.word_embeddings.weight"
_TABLE_ROWS_AT_ONCE = 10_000
_FIRST_POSITION = 2
"""RoBERTa numbers positions from just after its padding token."""
_WEIGHT_LIMIT = 63
"""Seven bits, because sums of eight-bit products overflow on processors without VNNI."""
_FUSED = "com.microsoft"
"""The domain of onnxruntime's fused operators."""


class GraphBuilder:
    """Builds the ONNX graph of an encoder. Each method returns the name of its result."""

    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        self._weights = weights
        self._config = config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def embeddings(self, tokens: str) -> str:
        """Add each token's position to its vector."""
        positions = self._weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:]
        table = positions + self._weights["embeddings.token_type_embeddings.weight"][0]
        length = self._node("Shape", tokens, start=1, end=2)
        used = self._slice(self._constant(table[None]), length)
        return self._add_and_norm(tokens, used, "embeddings.LayerNorm")

    def layer(self, states: str, number: int, first_token_only: bool = False) -> str:
        """One transformer layer. The last is cheaper, as only its first token is ever read."""
        name = f"encoder.layer.{number}"
        wanted = self._slice(states, self._constant(np.array([1]))) if first_token_only else states
        attended = self._node(
            "MultiHeadAttention",
            self._linear(wanted, f"{name}.attention.self.query"),
            self._linear(states, f"{name}.attention.self.key"),
            self._linear(states, f"{name}.attention.self.value"),
            domain=_FUSED,
            num_heads=self._config["num_attention_heads"],
        )
        projected = self._linear(attended, f"{name}.attention.output.dense")
        mixed = self._add_and_norm(projected, wanted, f"{name}.attention.output.LayerNorm")
        wide = self._node("Gelu", self._linear(mixed, f"{name}.intermediate.dense"), domain=_FUSED)
        narrow = self._linear(wide, f"{name}.output.dense")
        return self._add_and_norm(narrow, mixed, f"{name}.output.LayerNorm")

    def model(self, given: str, results: Mapping[str, str]) -> onnx.ModelProto:
        """The finished graph. Its input and each named result are [1, tokens, width] floats."""
        named = [helper.make_node("Identity", [value], [name]) for name, value in results.items()]
        shape = [1, None, self._config["hidden_size"]]
        first, *outputs = (
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
            for name in (given, *results)
        )
        graph = helper.make_graph(self._nodes + named, "encoder", [first], outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _linear(self, states: str, name: str) -> str:
        rows, scales = _quantise(self._weights[f"{name}.weight"], _WEIGHT_LIMIT)
        weights, bias = self._constant(rows.T), self._constant(self._weights[f"{name}.bias"])
        operands = (states, weights, self._constant(scales), "", bias)
        return self._node("DynamicQuantizeMatMul", *operands, domain=_FUSED)

    def _add_and_norm(self, first: str, second: str, name: str) -> str:
        gain, bias = (self._constant(self._weights[f"{name}.{p}"]) for p in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        operands = (first, second, gain, bias)
        return self._node("SkipLayerNormalization", *operands, domain=_FUSED, epsilon=epsilon)

    def _slice(self, states: str, length: str) -> str:
        start, axis = self._constant(np.array([0])), self._constant(np.array([1]))
        return self._node("Slice", states, start, length, axis)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name


def _quantise(rows: Array, limit: int) -> tuple[NDArray[np.int8], Array]:
    """Rows as whole numbers up to `limit`, and the scale that restores each."""
    scales = (np.abs(rows).max(axis=1) / limit).clip(1e-12)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def _encoder(weights: Mapping[str, Array], config: Mapping[str, Any]) -> onnx.ModelProto:
    graph = GraphBuilder(weights, config)
    states, last = graph.embeddings("tokens"), config["num_hidden_layers"] - 1
    results = {}
    for number in range(last):
        states = results[f"layer_{number}"] = graph.layer(states, number)
    results["vector"] = graph.layer(states, last, first_token_only=True)
    return graph.model("tokens", results)


def _token_table(published: Any) -> NDArray[np.void]:
    count, width = published.get_shape()
    table = np.empty(count, [("scale", "f4"), ("vector", "i1", width)])
    for start in range(0, count, _TABLE_ROWS_AT_ONCE):
        rows = slice(start, min(start + _TABLE_ROWS_AT_ONCE, count))
        quantised = _quantise(published[rows].astype(np.float32), 127)
        table["vector"][rows], table["scale"][rows] = quantised
    return table


def convert(published: Path, converted: Path) -> None:
    """Write the three files that `SentencePieceEncoder` reads."""
    config = json.loads((published / "config.json").read_bytes())
    # Importing onnx has taught numpy the bfloat16 type in which the weights are published.
    with safe_open(published / "model.safetensors", "numpy") as tensors:
        names = set(tensors.keys()) - {_TOKEN_TABLE}
        weights = {name: tensors.get_tensor(name).astype(np.float32) for name in names}
        onnx.save(_encoder(weights, config), converted / "encoder.onnx")
        np.save(converted / "tokens.npy", _token_table(tensors.get_slice(_TOKEN_TABLE)))
    shutil.copyfile(published / "sentencepiece.bpe.model", converted / "sentencepiece.bpe.model")


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
