"""Scales each token to int8 by itself. No text's result then depends on the others, so texts can go in batches."""

from collections import defaultdict
from pathlib import Path

import onnx
from onnx import NodeProto, TensorProto, helper

from failtrail.services.batches import TAKES_BATCHES

_PRODUCT = ["MatMulInteger", "Cast", "Mul"]
FUSED = "com.microsoft"
_STEP, _ZERO = "int8_step", "int8_zero"
# From this version on, ReduceMax takes its axes in another way.
_UNKNOWN_OPERATORS = 18


def constants() -> list[TensorProto]:
    return [
        helper.make_tensor(_STEP, TensorProto.FLOAT, [], [1 / 127]),
        helper.make_tensor(_ZERO, TensorProto.UINT8, [], [128]),
    ]


def scaling(values: str, codes: str, largest: str) -> list[NodeProto]:
    """Nodes after which `values` is about (`codes` - 128) / 127 * `largest`."""
    return [
        helper.make_node("Abs", [values], [f"{codes}_sizes"]),
        helper.make_node("ReduceMax", [f"{codes}_sizes"], [largest], axes=[-1]),
        helper.make_node("Div", [values, largest], [f"{codes}_shares"]),
        helper.make_node("QuantizeLinear", [f"{codes}_shares", _STEP, _ZERO], [codes]),
    ]


def multiplying(
    codes: str, largest: str, product: str, weights: str, scale: str, zero: str = ""
) -> list[NodeProto]:
    """Nodes that multiply what `scaling` gave by int8 weights."""
    inputs = [codes, weights, _STEP, scale, _ZERO, zero]
    return [
        helper.make_node("MatMulIntegerToFloat", inputs, [f"{product}_shares"], domain=FUSED),
        # A step of its own, since onnxruntime miscalculates a product with a scale for each token.
        helper.make_node("Mul", [f"{product}_shares", largest], [product]),
    ]


def rescaled(graph_file: Path) -> bytes:
    """A published int8 model, which scales all its input at once, with its weights untouched.

    Empty if the model is not made of the usual steps.
    """
    model = onnx.load(graph_file, load_external_data=False)
    graph = model.graph
    weights = {tensor.name for tensor in graph.initializer}
    readers: dict[str, list[NodeProto]] = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)
    is_usual = all(not one.domain and one.version < _UNKNOWN_OPERATORS for one in model.opset_import)
    if not is_usual or any(tensor.external_data for tensor in graph.initializer):
        return b""

    makers = {name: node for node in graph.node for name in node.output}
    # By its first output, what stands in a node's place.
    replaced: dict[str, list[NodeProto]] = {}
    for node in (node for node in graph.node if node.op_type == "DynamicQuantizeLinear"):
        codes, scale, _ = node.output
        replaced[codes] = scaling(node.input[0], codes, largest := f"{codes}_largest")
        for product in readers[codes]:
            steps = [product, *(casts := readers[product.output[0]])]
            steps += [reader for cast in casts for reader in readers[cast.output[0]]]
            if [step.op_type for step in steps] != _PRODUCT or product.input[1] not in weights:
                return b""
            scales, name = makers.get(steps[-1].input[1]), steps[-1].output[0]
            if not scales or scales.input[0] != scale:
                return b""
            replaced |= {step.output[0]: [] for step in (*steps, scales)}
            replaced[name] = multiplying(
                codes, largest, name, product.input[1], scales.input[1], *product.input[3:]
            )
    nodes = [new for node in graph.node for new in replaced.get(node.output[0], [node])]
    if not (replaced and graph.input[0].type.tensor_type.shape.dim[0].dim_param):
        return b""
    model.opset_import.append(helper.make_opsetid(FUSED, 1))
    stored = [*graph.initializer, *constants()]
    graph.CopyFrom(helper.make_graph(nodes, TAKES_BATCHES, graph.input, graph.output, stored))
    return bytes(model.SerializeToString())
