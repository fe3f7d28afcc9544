"""Turns a BERT encoder's safetensors into an int8 ONNX graph, so that it runs without torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from failtrail.services.batches import TAKES_BATCHES

Shape = list[int | str]

_FUSED = "com.microsoft"
# Seven bits: with eight, the integer products overflow on processors that lack VNNI.
_WEIGHT_RANGE = 63
_VOCABULARY_BLOCK = 16_384
# DistilBERT is BERT without token types, under other names.
_DISTILLED_NAMES = {
    "encoder.layer": "transformer.layer",
    "self.query": "q_lin",
    "self.key": "k_lin",
    "self.value": "v_lin",
    "attention.output.dense": "attention.out_lin",
    "attention.output.LayerNorm": "sa_layer_norm",
    "intermediate.dense": "ffn.lin1",
    "output.dense": "ffn.lin2",
    "output.LayerNorm": "output_layer_norm",
}


def build_graph(config_file: Path, weights_file: Path) -> bytes:
    """A model that takes the `input_ids` of texts of one length, and gives a vector a token."""
    with safe_open(weights_file, framework="numpy") as weights:
        graph = _Graph(weights, config_file)
        hidden = graph.embeddings()
        for layer in graph.layers:
            hidden = graph.digested(graph.attended(hidden, layer), hidden, layer)
    return graph.serialised({"input_ids": ["texts", "tokens"]}, hidden, ["texts", "tokens", "width"])


def build_tagger(config_file: Path, weights_file: Path) -> bytes:
    """A model that takes texts of one length, and scores each label for the `wanted` (text, token) pairs."""
    with safe_open(weights_file, framework="numpy") as weights:
        graph = _Graph(weights, config_file)
        hidden = graph.embeddings()
        for layer in graph.layers:
            attended = graph.attended(hidden, layer)
            if layer == graph.layers[-1]:
                attended, hidden = (graph.add("GatherND", part, "wanted") for part in (attended, hidden))
            hidden = graph.digested(attended, hidden, layer)
        scores = graph.dense(hidden, "classifier")
    inputs: dict[str, Shape] = {"input_ids": ["texts", "tokens"], "wanted": ["words", 2]}
    return graph.serialised(inputs, scores, ["words", "labels"])


def _quantised(rows: NDArray[Any], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scale = np.maximum(np.abs(rows).max(axis=1), 1e-12).astype(np.float32) / limit
    return np.rint(rows / scale[:, None]).astype(np.int8), scale


class _Graph:
    def __init__(self, weights: Any, config_file: Path) -> None:
        config = json.loads(config_file.read_text(encoding="utf-8"))
        self.is_distilled = config["model_type"] == "distilbert"
        if self.is_distilled:
            config |= {
                "num_hidden_layers": config["n_layers"],
                "num_attention_heads": config["n_heads"],
                "layer_norm_eps": 1e-12,
            }
        self.weights, self.config = weights, config
        self.layers = [f"encoder.layer.{layer}" for layer in range(config["num_hidden_layers"])]
        prefix = f"{config['model_type']}."
        self.prefix = prefix if f"{prefix}embeddings.LayerNorm.bias" in set(weights.keys()) else ""
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._scaled: dict[str, tuple[str, str]] = {}

    def serialised(self, inputs: dict[str, Shape], output: str, shape: Shape) -> bytes:
        graph = helper.make_graph(
            self.nodes,
            TAKES_BATCHES,
            [helper.make_tensor_value_info(name, TensorProto.INT64, size) for name, size in inputs.items()],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)],
            self.constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

    def tensor(self, name: str) -> NDArray[np.float32]:
        for usual, own in _DISTILLED_NAMES.items() if self.is_distilled else ():
            name = name.replace(usual, own)
        prefix = "" if name.startswith("classifier") else self.prefix
        return np.asarray(self.weights.get_tensor(prefix + name), dtype=np.float32)

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def embeddings(self) -> str:
        # The multilingual vocabulary is 384 MB as floats, so it is read a block at a time.
        table = self.weights.get_slice(self.prefix + "embeddings.word_embeddings.weight")
        size = table.get_shape()[0]
        blocks = [
            _quantised(table[start : min(start + _VOCABULARY_BLOCK, size)], 127)
            for start in range(0, size, _VOCABULARY_BLOCK)
        ]
        codes, scales = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
        words = self.add("Cast", self.add("Gather", codes, "input_ids"), to=TensorProto.FLOAT)
        words = self.add("Mul", words, self.add("Gather", scales[:, None], "input_ids"))
        positions = self.tensor("embeddings.position_embeddings.weight")
        if not self.is_distilled:
            positions = positions + self.tensor("embeddings.token_type_embeddings.weight")[0]
        length = self.add("Shape", "input_ids", start=1)
        used = self.add("Slice", positions[None], np.array([0]), length, np.array([1]))
        return self.normalised(words, used, "embeddings")

    def attended(self, hidden: str, name: str) -> str:
        parts = [self.dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        return self.add("MultiHeadAttention", *parts, domain=_FUSED, num_heads=heads)

    def digested(self, attended: str, hidden: str, name: str) -> str:
        """The rest of a layer, in which no token looks at another."""
        attended = self.dense(attended, f"{name}.attention.output.dense")
        hidden = self.normalised(attended, hidden, f"{name}.attention.output")
        wide = self.add("Gelu", self.dense(hidden, f"{name}.intermediate.dense"), domain=_FUSED)
        return self.normalised(self.dense(wide, f"{name}.output.dense"), hidden, f"{name}.output")

    def dense(self, hidden: str, name: str) -> str:
        """Each token is scaled to int8 by itself, so that no text's result depends on the others in its batch."""
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        if hidden not in self._scaled:
            largest = self.add("ReduceMax", self.add("Abs", hidden), axes=[-1])
            self._scaled[hidden] = (
                self.add("QuantizeLinear", self.add("Div", hidden, largest), step, zero),
                largest,
            )
        scaled, largest = self._scaled[hidden]
        codes, scale = _quantised(self.tensor(f"{name}.weight"), _WEIGHT_RANGE)
        product = self.add("MatMulIntegerToFloat", scaled, codes.T.copy(), step, scale, zero, domain=_FUSED)
        return self.add("Add", self.add("Mul", product, largest), self.tensor(f"{name}.bias"))

    def normalised(self, hidden: str, skipped: str, name: str) -> str:
        gain, bias = (self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self.config["layer_norm_eps"]
        return self.add("LayerNormalization", self.add("Add", hidden, skipped), gain, bias, epsilon=epsilon)
