"""The decoder's pass over several windows at once, each of which is at a place of its own in its output.

Their pieces stand in one matrix without padding, so the weights are read once for all. Each window attends by itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention

from corefcli.corefgen.generator import Generator

_SPARE_PIECES = 64


@dataclass
class Memory:
    """One window's keys and values, as (layers, 2, 1, heads, pieces, head width)."""

    encoded: Tensor
    written: Tensor  # with room to spare
    length: int  # how much of `written` counts; to shorten it takes pieces back


class Step(NamedTuple):
    memory: Memory
    pieces: Sequence[int]


class Batcher:
    """What all windows share is computed once, so the generator must not learn while this is in use."""

    @torch.no_grad()
    def __init__(self, generator: Generator) -> None:
        self.generator = generator
        self._decoder = generator.model.decoder
        self._prefixes = generator.prefixes()
        self._biases = [_by_distance(block.layer[0].SelfAttention) for block in self._decoder.block]

    @torch.no_grad()
    def encode(self, prompt: Sequence[int]) -> Memory:
        states = self.generator.encode(prompt, self._prefixes.encoder)[0]
        with self.generator.precision():
            attentions = (block.layer[1].EncDecAttention for block in self._decoder.block)
            encoded = torch.stack([_heads(each, states, each.k, each.v) for each in attentions])
        prefix = encoded[..., :0, :] if self._prefixes.decoder is None else self._prefixes.decoder.to(encoded)
        return Memory(encoded, pad(prefix, (0, 0, 0, len(prompt) + _SPARE_PIECES)), prefix.shape[4])

    @torch.no_grad()
    def decode(self, steps: Sequence[Step]) -> Sequence[Tensor]:
        """For each step, what `Generator.decode` gives. Its pieces are added to its memory."""
        generator, sizes = self.generator, [len(step.pieces) for step in steps]
        memories = [step.memory for step in steps]
        distances = [self._extend(*step) for step in steps]
        states = self._decoder.embed_tokens(generator.row([piece for step in steps for piece in step.pieces])[0])
        with generator.precision():
            for number, (block, table) in enumerate(zip(self._decoder.block, self._biases, strict=True)):
                if table is not None:  # the first layer has one, and most models share it
                    biases = [table[:, each.clamp(-1, table.shape[1] - 2)][None] for each in distances]
                own, cross, feedforward = block.layer
                attention = own.SelfAttention
                heads = _heads(attention, own.layer_norm(states), attention.q, attention.k, attention.v)
                attended = []
                for memory, part, bias in zip(memories, heads.split(sizes, 3), biases, strict=True):
                    known = memory.written[number, ..., : memory.length, :]
                    known[..., -part.shape[3] :, :] = part[1:]
                    attended.append(scaled_dot_product_attention(part[0], known[0], known[1], bias, scale=1))
                states = states + attention.o(_joined(attended))

                attention = cross.EncDecAttention
                queries = _heads(attention, cross.layer_norm(states), attention.q)[0].split(sizes, 2)
                attended = [
                    scaled_dot_product_attention(query, memory.encoded[number, 0], memory.encoded[number, 1], scale=1)
                    for memory, query in zip(memories, queries, strict=True)
                ]
                states = feedforward(states + attention.o(_joined(attended)))
            return generator.scaled(self._decoder.final_layer_norm(states)).split(sizes)

    def _extend(self, memory: Memory, pieces: Sequence[int]) -> Tensor:
        """(new pieces, all pieces): how far back each is from each."""
        memory.length += len(pieces)
        if memory.length > memory.written.shape[4]:
            memory.written = pad(memory.written, (0, 0, 0, len(pieces) + _SPARE_PIECES))
        places = torch.arange(memory.length, device=self.generator.device)
        return places[-len(pieces) :, None] - places


def _by_distance(attention: Any) -> Tensor | None:
    """(heads, distances). The last column but one serves all greater distances, and the last hides what is ahead."""
    if not attention.has_relative_attention_bias:
        return None
    table = attention.compute_bias(attention.relative_attention_max_distance + 1, 1)[0, :, :, 0]
    return pad(table, (0, 1), value=-torch.inf)


def _heads(attention: Any, states: Tensor, *layers: Callable[[Tensor], Tensor]) -> Tensor:
    """(layers, 1, heads, pieces, head width)"""
    outputs = [layer(states).unflatten(1, (attention.n_heads, -1)).transpose(0, 1) for layer in layers]
    return torch.stack(outputs)[:, None]


def _joined(attended: list[Tensor]) -> Tensor:
    return torch.cat([each[0].transpose(0, 1) for each in attended]).flatten(1)
