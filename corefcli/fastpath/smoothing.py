"""Rewrites an encoder's linear layers, without changing what they compute, so that their inputs survive int8.

ONNX Runtime gives a whole input one scale. Pretrained encoders have a few huge values, which leave the others only a
handful of levels: in a few fixed channels of the hidden states, and in a few pieces of the feed-forward block.
"""

from functools import partial

import torch
from torch import Tensor, nn

_STRENGTH = 0.5  # how much of a channel's excess moves from the input to the weights (SmoothQuant's α)


class _Channels(nn.Linear):
    """Centres each input channel and shrinks the large ones. The weights make up for both."""

    def __init__(self, layer: nn.Linear, inputs: Tensor) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        centre = inputs.mean(0)
        spread = (inputs - centre).abs().amax(0)
        scale = spread.clamp(min=max(float(spread.median()), 1e-6)) ** _STRENGTH
        self.centre, self.shrink = nn.Buffer(centre), nn.Buffer(1 / scale)
        self.bias = nn.Parameter(layer(centre))
        self.weight = nn.Parameter(layer.weight.mul_(scale))  # in place, as a copy of all would not fit a small machine

    def forward(self, input: Tensor) -> Tensor:
        return super().forward((input - self.centre) * self.shrink)


class _Rows(nn.Linear):
    """Gives each piece a scale of its own."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias = layer.weight, layer.bias

    def forward(self, input: Tensor) -> Tensor:
        scale = torch.maximum(input.amax(-1, keepdim=True), -input.amin(-1, keepdim=True)).clamp(min=1e-6)
        output = nn.functional.linear(input * (1 / scale), self.weight) * scale
        return output if self.bias is None else output + self.bias


@torch.no_grad()
def smooth(model: nn.Module, vectors: Tensor) -> None:
    """`vectors` are those of a sample of text. The large channels are much the same for any text."""
    seen: dict[str, list[Tensor]] = {}

    def record(name: str, _layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen.setdefault(name, []).append(inputs[0].flatten(0, -2))

    layers = {name: layer for name, layer in model.named_modules() if type(layer) is nn.Linear}
    hooks = [layer.register_forward_pre_hook(partial(record, name)) for name, layer in layers.items()]
    model(inputs_embeds=vectors)
    for hook in hooks:
        hook.remove()
    for name in list(seen):
        layer, inputs = layers[name], seen.pop(name)
        narrowing = layer.in_features > layer.out_features
        model.set_submodule(name, _Rows(layer) if narrowing else _Channels(layer, torch.cat(inputs)))
