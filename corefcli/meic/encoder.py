"""The text encoder: a pretrained Transformer, cut to its first layers and partly frozen or adapted."""

from dataclasses import replace
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from corefcli.config import EncoderConfig
from corefcli.errors import CorefError, ModelError
from corefcli.meic.pieces import PieceSplitter
from corefcli.meic.pretrained import load_pretrained
from corefcli.precision import mixed_precision

_SPREAD = 0.5  # of each standardized channel


class Encoder(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        pretrained = load_pretrained(config.name, config.revision)
        if config.fingerprint not in (None, pretrained.fingerprint):
            raise ModelError(
                f"{config.name} is not the encoder that this model was trained with; "
                "pass the one named in the model's config.json with --encoder"
            )
        self.model = pretrained.model
        self.splitter = PieceSplitter(pretrained.tokenizer)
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
            config,
            name=config.name if pretrained.revision else str(Path(config.name).resolve()),
            frozen_layers=self.frozen_layers,
            window=min(config.window, pretrained.max_pieces),
            revision=pretrained.revision,
            fingerprint=pretrained.fingerprint,
        )
        self._choose_trained_weights()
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
        return self.layers[self.frozen_layers :] if self.frozen_layers else self.model

    def _choose_trained_weights(self) -> None:
        self.model.requires_grad_(False)
        rank = self.config.lora_rank
        if not rank:
            self._tuned.requires_grad_(True)
            return
        import peft  # slow to import

        linear = {module for module in self._tuned.modules() if isinstance(module, nn.Linear | Conv1D)}
        if targets := [name for name, module in self.model.named_modules() if module in linear]:
            adapters = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets)
            peft.inject_adapter_in_model(adapters, self.model)

    def merge_adapters(self) -> None:
        """Add the adapters into the pretrained weights, which gives the same states sooner. It ends training."""
        if self.config.lora_rank:
            from peft.tuners.lora import LoraLayer

            for module in self.modules():
                if isinstance(module, LoraLayer) and not module.merged:
                    module.merge()

    def train(self, mode: bool = True) -> Self:
        """Dropout acts only in the layers that learn. Under adapters it spares attention, where it is slowest."""
        super().train(False)
        for module in self._tuned.modules():
            module.training = mode and (not self.config.lora_rank or isinstance(module, nn.Dropout))
        return self

    def standardize_by(self, states: Tensor) -> None:
        """Take the statistics from these word states. A few huge channels would otherwise drown the rest."""
        spread = states.std(0, correction=0)
        self.centre.add_(states.mean(0) / self.scale)
        self.scale.mul_(_SPREAD / spread.clamp(min=max(float(spread.median()) / 4, 1e-3)))

    def forward(self, pieces: Tensor, pooling: Tensor) -> Tensor:
        """One window's (1, pieces) and its (words, pieces) pooling matrix to (words, width)."""
        return pooling @ self.piece_states(pieces)[0]

    def piece_states(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        lower = self.mixed_layers[1:]
        with mixed_precision(pieces.device, self.bfloat16_on_cpu):
            output = self.model(input_ids=pieces, attention_mask=mask, output_hidden_states=bool(lower))
        states = output.last_hidden_state.float()
        if lower:
            states = sum((output.hidden_states[layer].float() for layer in lower), states) / len(self.mixed_layers)
        return (states - self.centre) * self.scale if self.config.standardized else states
