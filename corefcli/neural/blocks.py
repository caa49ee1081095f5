"""The attention and feed-forward blocks of a BERT-like layer, from which heads and neurons can be cut out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from corefcli.errors import CorefError


@dataclass(frozen=True)
class Block:
    """Each of its units (a head or a neuron) is `channels` outputs of the `feeding` layers, and inputs of `output`."""

    feeding: Sequence[Any]
    output: Any
    channels: int

    @property
    def units(self) -> int:
        return self.output.weight.shape[1] // self.channels

    def keep(self, units: Tensor) -> None:
        """`units` has a flag for each. The weights stay the same objects, which an optimiser may already hold."""
        kept = units.repeat_interleave(self.channels).to(self.output.weight.device)
        for layer in self.feeding:
            for part in _linear_parts(layer, "lora_B"):
                part.weight.data, part.out_features = part.weight.data[kept], int(kept.sum())
            layer.bias.data = layer.bias.data[kept]
        for part in _linear_parts(self.output, "lora_A"):
            part.weight.data, part.in_features = part.weight.data[:, kept], int(kept.sum())
        self.output.bias.data = self.output.bias.data.clone()  # it is to change, and its file's mapping is not


def _linear_parts(layer: Any, adapters: str) -> list[nn.Linear]:
    return [getattr(layer, "base_layer", layer), *getattr(layer, adapters, {}).values()]


def blocks_of(layers: Iterable[Any]) -> Iterator[Block]:
    for layer in layers:
        try:
            own = layer.attention.self
            yield Block([own.query, own.key, own.value], layer.attention.output.dense, own.attention_head_size)
            yield Block([layer.intermediate.dense], layer.output.dense, 1)
        except AttributeError:
            raise CorefError(
                "only an encoder with BERT's or RoBERTa's layers can be pruned; leave out --prune"
            ) from None


def as_digits(flags: Tensor) -> str:
    """The bits of a hexadecimal number."""
    return f"{int(''.join(map(str, flags.int().tolist())), 2):x}"


def as_flags(digits: str, count: int) -> Tensor:
    return torch.tensor([bit == "1" for bit in f"{int(digits, 16):0{count}b}"])
