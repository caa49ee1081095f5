"""Turns the weights of a graph's large matrix products into int8, with a scale for each output channel."""

from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.quantization.onnx_model import ONNXModel

_LEAST_WIDTH = 32  # a narrower product takes less time than rounding its input


def channel_scales(weight: np.ndarray) -> np.ndarray:
    """The finest scales that are safe on every processor, for a weight of shape (inputs, outputs).

    Without VNNI, x86 adds the products of each two neighbouring inputs in 16 bits, which overflows if their weights
    add up to more than 128. The usual cure gives up a bit of every weight. Bounding the sums loses almost nothing.
    """
    sums = weight[:-1:2] + weight[1::2]
    largest = np.maximum(np.abs(weight).max(0), np.abs(sums).max(0, initial=0))
    return np.maximum(largest / 127, np.float32(1e-12))


def quantize(model: onnx.ModelProto, path: Path) -> None:
    ONNXModel(model).replace_gemm_with_matmul()
    # The exporter's notes of shapes are stale for transposed weights, and the quantizer infers its own.
    del model.graph.value_info[:]
    weights = {w.name: w for w in model.graph.initializer if len(w.dims) == 2 and min(w.dims) >= _LEAST_WIDTH}
    products = [node for node in model.graph.node if node.op_type == "MatMul"]
    zero = np.array(0, np.int8)
    scales = {
        name: [
            {"axis": 1, "scale": np.array(scale), "zero_point": zero}
            for scale in channel_scales(onnx.numpy_helper.to_array(weights[name]))
        ]
        for name in weights.keys() & {node.input[1] for node in products}
    }
    quantize_dynamic(
        model,
        path,
        op_types_to_quantize=["MatMul"],
        nodes_to_exclude=[node.name for node in products if node.input[1] not in scales],
        per_channel=True,
        weight_type=QuantType.QInt8,
        use_external_data_format=True,
        extra_options={"TensorQuantOverrides": scales, "DefaultTensorType": onnx.TensorProto.FLOAT},
    )
