"""Cutting out of an encoder the attention heads and feed-forward neurons that its loss depends on least."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

import torch
from torch import Tensor, nn

from corefcli.meic.network.model import Network
from corefcli.neural.blocks import Block, as_digits, as_flags, blocks_of

_NEURON_RUN = 32  # neurons go so many at a time, which keeps a matrix in the shape that int8 kernels like
_ATTENTION_COST = 2  # of an operation in the table of scores, against one in a linear layer, which runs in int8


class _Gauge:
    """How much the loss would rise if each unit of a block always gave its mean: the Fisher information."""

    def __init__(self, block: Block) -> None:
        self.block, self._count = block, 0
        self._sum = block.output.weight.new_zeros(block.output.weight.shape[1], dtype=torch.float32)
        self.worth = self._sum.new_zeros(block.units)

    @property
    def mean(self) -> Tensor:
        return self._sum / self._count

    def watch(self, _layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        values = inputs[0].detach().flatten(0, -2).float()
        self._sum += values.sum(0)
        self._count += len(values)

        def weigh(gradient: Tensor) -> None:
            effects = ((values - self.mean) * gradient.view_as(values)).unflatten(1, (self.block.units, -1)).sum(2)
            self.worth += effects.square().sum(0)

        inputs[0].register_hook(weigh)


def prune(network: Network, share: float, rounds: Sequence[Callable[[], object]]) -> None:
    """Take away `share` of the encoder's operations, an equal part after each round's backward passes.

    Units that do one job all look idle while the others are there, so each round measures again.
    """
    encoder = network.encoder
    blocks = list(blocks_of(encoder.layers))
    model = encoder.model.config
    whole = [model.num_attention_heads, model.intermediate_size] * len(encoder.layers)
    kept = list(map(as_flags, encoder.config.kept, whole)) or [torch.ones(count, dtype=torch.bool) for count in whole]
    costs = [_cost_of_unit(block, encoder.config.window) for block in blocks]

    def work() -> int:
        return sum(cost * block.units for cost, block in zip(costs, blocks, strict=True))

    start = work()
    for number, learn in enumerate(rounds, 1):
        gauges = _measured(network, blocks, learn)
        saving = work() - start * (1 - share * number / len(rounds))
        chosen = _choose([each.worth.cpu() for each in gauges], costs, blocks, saving)
        for gauge, flags, own in zip(gauges, chosen, kept, strict=True):
            _cut(gauge, flags)
            own[own.clone()] = flags
    encoder.config = replace(encoder.config, kept=tuple(map(as_digits, kept)))
    network.config = replace(network.config, encoder=encoder.config)


def _cost_of_unit(block: Block, window: int) -> int:
    """In multiplications for each piece."""
    linear = (len(block.feeding) + 1) * block.output.weight.shape[0]
    return block.channels * (linear + (2 * window * _ATTENTION_COST if block.channels > 1 else 0))


def _measured(network: Network, blocks: Sequence[Block], learn: Callable[[], object]) -> list[_Gauge]:
    gauges = list(map(_Gauge, blocks))
    with ExitStack() as hooks:
        # The backward pass would otherwise stop above the frozen layers.
        embedding = network.encoder.model.get_input_embeddings()
        hooks.enter_context(embedding.register_forward_hook(lambda _, __, output: output.requires_grad_()))
        for gauge in gauges:
            hooks.enter_context(gauge.block.output.register_forward_pre_hook(gauge.watch))
        learn()
    network.zero_grad()
    return gauges


def _choose(worths: Sequence[Tensor], costs: Sequence[int], blocks: Sequence[Block], saving: float) -> list[Tensor]:
    """The units to keep. Those go that are worth least for their cost, but never a block's best."""
    offers = []
    for number, (worth, cost, block) in enumerate(zip(worths, costs, blocks, strict=True)):
        runs = worth.argsort(stable=True).split(1 if block.channels > 1 else _NEURON_RUN)[:-1]
        offers += [(float(worth[run].mean()) / cost, number, run) for run in runs]
    kept = [torch.ones(block.units, dtype=torch.bool) for block in blocks]
    for _, number, run in sorted(offers, key=lambda offer: offer[:2]):
        if saving <= 0:
            break
        kept[number][run] = False
        saving -= costs[number] * len(run)
    return kept


@torch.no_grad()
def _cut(gauge: _Gauge, flags: Tensor) -> None:
    output, mean = gauge.block.output, gauge.mean.to(gauge.block.output.weight.dtype)
    before = output(mean)
    gauge.block.keep(flags)
    output.bias.add_(before - output(mean[flags.repeat_interleave(gauge.block.channels).to(mean.device)]))
