"""Exports an encoder's attention as ONNX Runtime's fused operator, which never holds the whole table of scores."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

_NAME = "corefcli_unmasked"


def _unmasked(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *_: Any, scaling: float | None = None, **__: Any
) -> tuple[Tensor, None]:
    """(batch, heads, pieces, head width) to (batch, pieces, heads, head width)."""
    if not torch.onnx.is_in_onnx_export():
        return nn.functional.scaled_dot_product_attention(query, key, value, scale=scaling).transpose(1, 2), None
    heads, head_width = query.shape[1], query.shape[3]
    inputs = [tensor.transpose(1, 2).flatten(2) for tensor in (query, key, value)]
    output = torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        inputs,
        {"num_heads": heads, "scale": scaling or head_width**-0.5},
        dtype=query.dtype,
        shape=inputs[2].shape,
        version=1,
    )
    return output.unflatten(2, (heads, -1)), None


AttentionInterface.register(_NAME, _unmasked)


def fuse_attention(model: Any, run: Callable[[], Tensor]) -> Tensor:
    """Gives what `run` makes of a full window. Attention with local masks or biases stays as it is, unfused."""
    # PyTorch's fused kernels export with checks for NaN on every attention score.
    model.set_attn_implementation("eager")
    expected = run()
    try:
        model.set_attn_implementation(_NAME)
        same = torch.allclose(run(), expected, rtol=1e-3, atol=1e-3)
    except Exception:  # an architecture can object in any way
        same = False
    if not same:
        model.set_attn_implementation("eager")
    return expected
