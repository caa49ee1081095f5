"""The text encoder: a pretrained Transformer, cut to its first layers and partly frozen or adapted."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Self

import torch
from torch import Tensor, nn

from corefcli.config import EncoderConfig
from corefcli.errors import CorefError, ModelError
from corefcli.meic.text.pieces import CASE_STEP, splitter_of
from corefcli.neural.adapters import add_adapters
from corefcli.neural.blocks import as_flags, blocks_of
from corefcli.neural.devices import mixed_precision
from corefcli.neural.paging import releaser
from corefcli.neural.pretrained import load_pretrained

_SPREAD = 0.5  # of each standardized channel


class _CasedEmbedding(nn.Module):
    """Adds to each piece's vector one for the case that `PieceSplitter` has marked."""

    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        self.table = table
        self.cases = nn.Embedding.from_pretrained(torch.zeros(3, table.embedding_dim), padding_idx=0)

    def forward(self, pieces: Tensor) -> Tensor:
        return self.table(pieces % CASE_STEP) + self.cases(pieces // CASE_STEP)


class Encoder(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        pretrained, config = load_pretrained(config)
        self.model = pretrained.model
        self.tokenizer, self.splitter = pretrained.tokenizer, splitter_of(pretrained.tokenizer, config)
        if config.capitals:
            self.model.set_input_embeddings(_CasedEmbedding(self.model.get_input_embeddings()))
        self.width: int = self.model.config.hidden_size
        self.padding: int = getattr(self.model.config, "pad_token_id", None) or 0

        layers = self.layers
        if (config.layers or config.frozen_layers) and not layers:
            raise CorefError(f"the layers of {config.name} share weights; leave out --layers and --freeze-layers")
        if config.layers is not None:
            if config.layers > len(layers):
                raise CorefError(f"--layers is {config.layers}, but {config.name} has only {len(layers)}")
            del layers[config.layers :]
            self.model.config.num_hidden_layers = config.layers
        self.frozen_layers = (
            2 * len(layers) // 5 if config.frozen_layers is None else min(config.frozen_layers, len(layers))
        )
        self.config = replace(
            config, frozen_layers=self.frozen_layers, window=min(config.window, pretrained.max_pieces)
        )
        self._choose_trained_weights()
        if config.kept:
            self._cut(config.kept)
        self.mixed_layers = list(range(len(layers), 0, -2))[: config.mixed_layers]  # counted from 1
        if config.standardized:
            self.centre, self.scale = nn.Buffer(torch.zeros(self.width)), nn.Buffer(torch.ones(self.width))
        self.bfloat16_on_cpu = False
        self.eval()

    @property
    def layers(self) -> nn.ModuleList:
        """The stack of Transformer layers, whatever the architecture calls it. Empty if they share weights."""
        count = self.model.config.num_hidden_layers
        stacks = (module for module in self.model.modules() if isinstance(module, nn.ModuleList))
        return next((stack for stack in stacks if len(stack) == count), nn.ModuleList())

    @property
    def _tuned(self) -> nn.Module:
        only_layers = self.frozen_layers or (self.config.frozen_embeddings and self.layers)
        return self.layers[self.frozen_layers :] if only_layers else self.model

    def _choose_trained_weights(self) -> None:
        self.model.requires_grad_(False)
        if self.config.lora_rank:
            add_adapters(self.model, self._tuned.modules(), self.config.lora_rank)
        else:
            self._tuned.requires_grad_(True)
        if self.config.capitals and not self.frozen_layers:
            self.model.get_input_embeddings().cases.requires_grad_(True)

    def _cut(self, kept: Sequence[str]) -> None:
        blocks = list(blocks_of(self.layers))
        flags = [as_flags(digits, block.units) for block, digits in zip(blocks, kept, strict=False)]
        if len(kept) != len(blocks) or any(len(own) != b.units for own, b in zip(flags, blocks, strict=True)):
            raise ModelError(f"the model's pruning does not fit {self.config.name}; restore its config.json")
        release = releaser(self.model.parameters())
        for block, own in zip(blocks, flags, strict=True):
            block.keep(own)
            release()

    def stored_constants(self) -> dict[str, Tensor]:
        """What is measured and not learnt. A pruned block's bias stands in for the mean of what it has lost."""
        biases = {block.output.bias for block in blocks_of(self.layers)} if self.config.kept else set()
        measured = {name: weight for name, weight in self.named_parameters("encoder") if weight in biases}
        return {**measured, **dict(self.named_buffers("encoder", recurse=False))}

    def train(self, mode: bool = True) -> Self:
        """Dropout acts only in the layers that learn. Under adapters it spares attention, where it is slowest."""
        super().train(False)
        for module in self._tuned.modules():
            module.training = mode and (not self.config.lora_rank or isinstance(module, nn.Dropout))
        return self

    def use_bfloat16(self) -> None:
        """Compute in 16 bits on a CPU too. Frozen matrices are rounded once, and not in every pass."""
        self.bfloat16_on_cpu = True
        if self.model.device.type == "cpu":  # where the fused kernel's backward pass is the slower in 16 bits
            self.model.set_attn_implementation("eager")
        for module in self.layers.modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.to(torch.bfloat16)

    def precision(self) -> AbstractContextManager[object]:
        """Around several passes, it rounds the weights that learn once for all of them."""
        return mixed_precision(self.model.device, self.bfloat16_on_cpu)

    def standardize_by(self, states: Tensor) -> Tensor:
        """Take the statistics from these word states, and give them as they now are.

        A few huge channels would otherwise drown the rest.
        """
        mean, spread = states.mean(0), states.std(0, correction=0)
        factor = _SPREAD / spread.clamp(min=max(float(spread.median()) / 4, 1e-3))
        self.centre.add_(mean / self.scale)
        self.scale.mul_(factor)
        return (states - mean) * factor

    def forward(self, pieces: Tensor, pooling: Tensor) -> Tensor:
        """One window's (1, pieces) and its (words, pieces) pooling matrix to (words, width)."""
        return pooling @ self.piece_states(pieces)[0]

    def piece_states(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        """From (windows, pieces), or from their vectors in the vocabulary."""
        lower, given = self.mixed_layers[1:], {"inputs_embeds" if pieces.is_floating_point() else "input_ids": pieces}
        with self.precision():
            output = self.model(**given, attention_mask=mask, output_hidden_states=bool(lower))
        states = output.last_hidden_state.float()
        if lower:
            states = sum((output.hidden_states[layer].float() for layer in lower), states) / len(self.mixed_layers)
        return (states - self.centre) * self.scale if self.config.standardized else states
