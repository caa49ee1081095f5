"""Turns the weights of a graph's large matrix products into int8, with a scale for each output channel.

ONNX Runtime's own quantizer writes the same operators, but holds several copies of all the weights while it does.
"""

import numpy as np
from onnxscript import ir

_LEAST_WIDTH = 32  # a narrower product takes less time than rounding its input


def channel_scales(weight: np.ndarray) -> np.ndarray:
    """The finest scales that are safe on every processor, for a weight of shape (inputs, outputs).

    Without VNNI, x86 adds the products of each two neighbouring inputs in 16 bits, which overflows if their weights
    add up to more than 128. The usual cure gives up a bit of every weight. Bounding the sums loses almost nothing.
    """
    sums = weight[:-1:2] + weight[1::2]
    largest = np.maximum(np.abs(weight).max(0), np.abs(sums).max(0, initial=0))
    return np.maximum(largest / 127, np.float32(1e-12))


def quantize(graph: ir.Graph) -> None:
    for node in list(graph):
        if (weight := _weight_of(node)) is not None:
            _replace(graph, node, weight)
    for node in reversed(list(graph)):
        if node.op_type == "Transpose" and not node.outputs[0].uses() and not node.outputs[0].is_graph_output():
            graph.remove(node, safe=True)
    for name in [name for name, value in graph.initializers.items() if not value.uses()]:
        del graph.initializers[name]


def _weight_of(node: ir.Node) -> np.ndarray | None:
    """(inputs, outputs), if the node is a plain product with a large constant."""
    settings = {name: attribute.value for name, attribute in node.attributes.items()}
    plain = not settings.get("transA") and settings.get("alpha", 1) == settings.get("beta", 1) == 1
    weight = _constant(node.inputs[1]) if node.op_type in ("MatMul", "Gemm") and plain else None
    if weight is None or weight.ndim != 2 or weight.dtype != np.float32 or min(weight.shape) < _LEAST_WIDTH:
        return None
    return weight.T if settings.get("transB") else weight


def _constant(value: ir.Value | None) -> np.ndarray | None:
    if value is not None and value.const_value is not None:
        return value.const_value.numpy()
    source = None if value is None else value.producer()
    if source is None or source.op_type != "Transpose" or (array := _constant(source.inputs[0])) is None:
        return None
    return array.transpose(source.attributes.get_ints("perm"))


def _replace(graph: ir.Graph, node: ir.Node, weight: np.ndarray) -> None:
    """ONNX Runtime fuses these operators into one as it loads them."""
    source, _, *bias = node.inputs
    (output,) = node.outputs
    tape = ir.tape.Tape()

    def stored(array: np.ndarray, part: str) -> ir.Value:
        value = tape.initializer(ir.tensor(np.ascontiguousarray(array)), f"{output.name}.{part}")
        graph.register_initializer(value)
        return value

    scales = channel_scales(weight)
    rounded, scale, zero = tape.op_multi_out("DynamicQuantizeLinear", [source], num_outputs=3)
    sums = tape.op("MatMulInteger", [rounded, stored(np.rint(weight / scales).astype(np.int8), "int8"), zero])
    factors = tape.op("Mul", [scale, stored(scales, "scales")])
    result = tape.op("Mul", [tape.op("Cast", [sums], {"to": ir.DataType.FLOAT}), factors])
    if bias and bias[0] is not None:
        result = tape.op("Add", [result, *bias])
    for number, value in enumerate(value for each in tape.nodes for value in each.outputs):
        value.name = f"{output.name}.{number}"
    ir.convenience.replace_nodes_and_values(graph, node, [node], tape.nodes, [output], [result])
