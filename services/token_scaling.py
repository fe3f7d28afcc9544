"""Scales each token to int8 by itself. No text's result then depends on the others, so texts can go in batches."""

from collections import defaultdict
from pathlib import Path

import onnx
from onnx import NodeProto, TensorProto, helper

from failtrail.services.batches import TAKES_BATCHES

_PRODUCT = ["MatMulInteger", "Cast", "Mul"]
STEP, ZERO = "int8_step", "int8_zero"
# From this version on, ReduceMax takes its axes in another way.
_UNKNOWN_OPERATORS = 18


def constants() -> list[TensorProto]:
    return [
        helper.make_tensor(STEP, TensorProto.FLOAT, [], [1 / 127]),
        helper.make_tensor(ZERO, TensorProto.UINT8, [], [128]),
    ]


def scaling(values: str, codes: str, largest: str) -> list[NodeProto]:
    """Nodes after which `values` is about (`codes` - ZERO) * STEP * `largest`."""
    return [
        helper.make_node("Abs", [values], [f"{codes}_sizes"]),
        helper.make_node("ReduceMax", [f"{codes}_sizes"], [largest], axes=[-1]),
        helper.make_node("Div", [values, largest], [f"{codes}_shares"]),
        helper.make_node("QuantizeLinear", [f"{codes}_shares", STEP, ZERO], [codes]),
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

    nodes: list[NodeProto] = []
    # By the name of a product, the scale that each of its tokens still lacks.
    lacking: dict[str, str] = {}
    for node in graph.node:
        if node.op_type == "DynamicQuantizeLinear":
            codes, scale, zero = node.output
            nodes += scaling(node.input[0], codes, largest := f"{codes}_largest")
            nodes += [
                helper.make_node("Identity", [one], [name]) for one, name in ((STEP, scale), (ZERO, zero))
            ]
            for product in readers[codes]:
                steps = [product, *(casts := readers[product.output[0]])]
                steps += [reader for cast in casts for reader in readers[cast.output[0]]]
                if [step.op_type for step in steps] != _PRODUCT or product.input[1] not in weights:
                    return b""
                lacking[steps[-1].output[0]] = largest
        elif (name := node.output[0]) in lacking:
            # A step of its own: onnxruntime would fuse it into the product, and then miscalculate.
            nodes.append(helper.make_node("Mul", node.input, [f"{name}_unscaled"]))
            nodes.append(helper.make_node("Mul", [f"{name}_unscaled", lacking[name]], [name]))
        else:
            nodes.append(node)
    if not (lacking and graph.input[0].type.tensor_type.shape.dim[0].dim_param):
        return b""
    stored = [*graph.initializer, *constants()]
    graph.CopyFrom(helper.make_graph(nodes, TAKES_BATCHES, graph.input, graph.output, stored))
    return bytes(model.SerializeToString())
