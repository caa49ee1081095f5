"""Replaces linear layers, one at a time, with layers that export as ONNX Runtime's int8 products.

ONNX Runtime's own quantizer writes the same operators, but holds several copies of all the weights while it does.

It gives a whole input one scale. Pretrained encoders have a few huge values, which leave the others only a handful of
levels: in a few fixed channels of the hidden states, and in a few pieces of the feed-forward block. So an encoder's
layers also reshape their inputs, in ways that do not change what they compute.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from corefcli.neural.adapters import merged_weight

_LEAST_WIDTH = 32  # a narrower product takes less time than rounding its input
_STRENGTH = 0.5  # how much of a channel's excess moves from the input to the weights (SmoothQuant's α)
_LOWEST_FLOOR = -0.3  # GELU's is -0.17 and SiLU's -0.28. A gated block has none
_LEVELS_BELOW_ZERO = 24


class Channels(NamedTuple):
    """Of a layer's input. The large channels are much the same for any text."""

    centre: Tensor
    spread: Tensor
    least: float  # of all channels


def channel_scales(weight: Tensor) -> Tensor:
    """The finest scales that are safe on every processor, for a weight of shape (inputs, outputs).

    Without VNNI, x86 adds the products of each two neighbouring inputs in 16 bits, which overflows if their weights
    add up to more than 128. The usual cure gives up a bit of every weight. Bounding the sums loses almost nothing.
    """
    sums = weight[:-1:2] + weight[1::2]
    return (torch.maximum(weight.abs().amax(0), sums.abs().amax(0)) / 127).clamp(min=1e-12)


class Int8Linear(nn.Module):
    """It can be exported, but not run."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        scales = channel_scales(weight.T)
        self.weight = nn.Buffer((weight.T / scales).round_().to(torch.int8).contiguous())
        self.scales, self.bias = nn.Buffer(scales), nn.Buffer(bias.clone())

    def forward(self, input: Tensor) -> Tensor:
        """ONNX Runtime fuses these operators as it loads them, and rounds an input once for all that read it."""
        symbolic, shape = torch.onnx.ops.symbolic, (*input.shape[:-1], len(self.scales))
        rounded, scale, zero = torch.onnx.ops.symbolic_multi_out(
            "DynamicQuantizeLinear",
            [input],
            dtypes=(torch.uint8, torch.float32, torch.uint8),
            shapes=(input.shape, (), ()),
        )
        sums = symbolic("MatMulInteger", [rounded, self.weight, zero], dtype=torch.int32, shape=shape)
        return sums.float() * (scale * self.scales) + self.bias


class _ByChannel(Int8Linear):
    """Centres each input channel and shrinks the large ones. The weights make up for both."""

    def __init__(self, weight: Tensor, bias: Tensor, channels: Channels) -> None:
        scale = channels.spread.clamp(min=max(float(channels.spread.median()), 1e-6)) ** _STRENGTH
        super().__init__(weight * scale, bias + weight @ channels.centre)
        self.centre, self.shrink = nn.Buffer(channels.centre), nn.Buffer(1 / scale)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward((input - self.centre) * self.shrink)


class _ByPiece(Int8Linear):
    """Gives each piece a scale of its own. Most activation functions have a floor, so few levels go below zero."""

    def __init__(self, weight: Tensor, bias: Tensor, channels: Channels) -> None:
        super().__init__(weight, bias)
        self.has_floor = channels.least > _LOWEST_FLOOR
        self.below = _LEVELS_BELOW_ZERO if self.has_floor else 128
        self.finest = max(-channels.least / self.below if self.has_floor else 0.0, 1e-8)

    def forward(self, input: Tensor) -> Tensor:
        symbolic, shape = torch.onnx.ops.symbolic, (*input.shape[:-1], len(self.scales))
        highest = (input if self.has_floor else input.abs()).amax(-1, keepdim=True)
        scale = (highest * (1 / (255 - self.below))).clamp(min=self.finest)
        zero = torch.tensor(self.below, dtype=torch.uint8)
        arguments = [input, scale.flatten(), zero.expand(input.shape[-2])]
        rounded = symbolic("QuantizeLinear", arguments, {"axis": -2}, dtype=torch.uint8, shape=input.shape)
        arguments = [rounded, self.weight, torch.tensor(1.0), self.scales, zero]
        sums = symbolic("com.microsoft::MatMulIntegerToFloat", arguments, dtype=input.dtype, shape=shape, version=1)
        return sums * scale + self.bias


def wide_layers(module: nn.Module, prefix: str = "") -> Iterator[str]:
    """The names of the linear layers that are worth it. A layer and its adapters count as one."""
    for name, child in module.named_children():
        if not isinstance(base := getattr(child, "base_layer", child), nn.Linear):
            yield from wide_layers(child, f"{prefix}{name}.")
        elif min(base.weight.shape) >= _LEAST_WIDTH:
            yield prefix + name


def measure_channels(model: nn.Module, vectors: Tensor) -> dict[str, Channels]:
    """For each wide layer of an encoder. `vectors` are those of a sample of text."""
    seen: dict[str, Channels] = {}

    def record(name: str, _layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if name not in seen:
            rows = inputs[0].flatten(0, -2)
            seen[name] = Channels(centre := rows.mean(0), (rows - centre).abs().amax(0), float(rows.min()))

    with ExitStack() as hooks:
        for name in wide_layers(model):
            hooks.enter_context(model.get_submodule(name).register_forward_pre_hook(partial(record, name)))
        model(inputs_embeds=vectors)
    return seen


def quantize(model: nn.Module, name: str, channels: Channels | None = None) -> None:
    """Replace the layer `name`. An encoder's comes with its `channels`."""
    layer: Any = model.get_submodule(name)
    weight = merged_weight(layer)
    bias = weight.new_zeros(len(weight)) if layer.bias is None else layer.bias
    if channels is None:
        model.set_submodule(name, Int8Linear(weight, bias))
    elif _reads_neurons(name, weight):
        model.set_submodule(name, _ByPiece(weight, bias, channels))
    else:
        model.set_submodule(name, _ByChannel(weight, bias, channels))


def _reads_neurons(name: str, weight: Tensor) -> bool:
    """Those of a feed-forward block. In layers like BERT's, which pruning gives any width, only the name tells."""
    if ".attention." in name or name.endswith("intermediate.dense"):
        return False
    return name.endswith(".output.dense") or weight.shape[1] > weight.shape[0]
