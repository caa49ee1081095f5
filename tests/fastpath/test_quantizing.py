import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnxscript import ir

from corefcli.fastpath.engine import Graph
from corefcli.fastpath.quantizing import quantize


def product(form, weight):
    """The ways in which an exporter writes `input0 @ weight + 1`."""
    add = helper.make_node("Add", ["x", "b"], ["y"])
    nodes = {
        "plain": [helper.make_node("MatMul", ["input0", "w"], ["x"]), add],
        "transposed": [
            helper.make_node("Transpose", ["w"], ["t"], perm=[1, 0]),
            helper.make_node("MatMul", ["input0", "t"], ["x"]),
            add,
        ],
        "gemm": [helper.make_node("Gemm", ["input0", "w", "b"], ["y"], transB=1)],
    }
    arrays = {"w": weight if form == "plain" else weight.T, "b": np.ones(weight.shape[1], np.float32)}
    source, result = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [8, None]) for name in ("input0", "y"))
    constants = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
    return helper.make_graph(nodes[form], "product", [source], [result], constants)


@pytest.mark.parametrize("form", ["plain", "transposed", "gemm"])
@pytest.mark.parametrize("inputs", [32, 63, 256])
def test_weights_use_eight_bits_and_no_two_neighbours_overflow(tmp_path, inputs, form):
    rng = np.random.default_rng(inputs)
    weight = rng.standard_t(5, (inputs, 40)).astype(np.float32)
    weight[:, 0], weight[:, 1] = 0, 3
    graph = product(form, weight)
    model = ir.from_proto(helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)]))
    quantize(model.graph)
    ir.save(model, tmp_path / "q.onnx")

    arrays = map(numpy_helper.to_array, onnx.load(tmp_path / "q.onnx").graph.initializer)
    (stored,) = (array.astype(int) for array in arrays if array.ndim == 2)
    assert np.abs(stored).max() == 127
    assert np.abs(stored[:-1:2] + stored[1::2]).max(initial=0) <= 128

    rows = np.vstack([np.ones((1, inputs)), rng.random((7, inputs))]).astype(np.float32)
    assert Graph(tmp_path / "q.onnx")(rows)[0] - 1 == pytest.approx(rows @ weight, rel=0.02, abs=0.05 * inputs**0.5)
