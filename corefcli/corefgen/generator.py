"""The frozen sequence-to-sequence model, with the prefix or the adapters that are learnt."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from inspect import signature
from typing import NamedTuple, Self

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache
from transformers.activations import NewGELUActivation

from corefcli.config import GeneratorConfig
from corefcli.corefgen.prefix import encode_after, keys_and_values, new_prefix, takes_prefix
from corefcli.corefgen.vocabulary import Vocabulary
from corefcli.errors import ModelError
from corefcli.neural.adapters import add_adapters
from corefcli.neural.devices import mixed_precision
from corefcli.neural.int8 import Int8Linear, use_int8
from corefcli.neural.pretrained import load_pretrained
from corefcli.neural.trainable import Trainable


class Prefixes(NamedTuple):
    encoder: Tensor | None
    decoder: Tensor | None


class Generator(Trainable):
    config: GeneratorConfig

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        pretrained, encoder = load_pretrained(config.encoder, generative=True)
        self.config = replace(config, encoder=encoder)
        self.model = model = pretrained.model.requires_grad_(False)
        if hasattr(model.config, "max_position_embeddings") or not hasattr(model.config, "d_kv"):
            # Markers make the input and output several times as long as the text, so no table of positions would do.
            raise ModelError(f"{encoder.name} is not of the T5 family; CorefGen needs one such as google/mt5-base")
        self.vocabulary = Vocabulary(
            pretrained.tokenizer, model.generation_config.decoder_start_token_id, model.config.eos_token_id
        )
        # Its name differs between releases of transformers 5.
        self._cache_argument = "cache" if "cache" in signature(model.decoder.forward).parameters else "past_key_values"
        self.bfloat16_on_cpu = False
        self.prefix = self.encoder_prefix = None
        if encoder.lora_rank:
            add_adapters(model, [*model.encoder.modules(), *model.decoder.modules()], encoder.lora_rank)
        else:
            self.prefix = new_prefix(model.config, model.config.num_decoder_layers, config.prefix_tokens)
            if config.encoder_prefix and takes_prefix(model.encoder):
                self.encoder_prefix = new_prefix(model.config, model.config.num_layers, config.prefix_tokens)
        self.eval()

    def train(self, mode: bool = True) -> Self:
        """The frozen model has no use for dropout."""
        return super().train(False)

    def use_int8(self) -> None:
        """For prediction on a CPU. It ends training."""
        use_int8(self.model)
        for module in self.model.modules():
            if isinstance(getattr(module, "act", None), NewGELUActivation):
                module.act = torch.nn.GELU("tanh")  # the same function, in one operation

    def precision(self) -> AbstractContextManager[object]:
        return mixed_precision(self.device, self.bfloat16_on_cpu)

    def prefixes(self) -> Prefixes:
        """Their keys and values."""
        with self.precision():
            return Prefixes(
                *(each and keys_and_values(each, self.model.config) for each in (self.encoder_prefix, self.prefix))
            )

    def encode(self, prompt: Sequence[int], prefix: Tensor | None) -> Tensor:
        """(1, pieces, width)"""
        with self.precision():
            if prefix is not None:
                return encode_after(prefix, self.model.encoder, self.row(prompt))
            return self.model.encoder(input_ids=self.row(prompt)).last_hidden_state

    def decode(self, prompt: Sequence[int], pieces: Sequence[int]) -> Tensor:
        """(pieces, width): the decoder's states after each of `pieces`."""
        prefixes = self.prefixes()
        cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        for layer, (keys, values) in enumerate(() if prefixes.decoder is None else prefixes.decoder):
            cache.self_attention_cache.update(keys, values, layer)
        encoded = self.encode(prompt, prefixes.encoder)
        with self.precision():
            inputs = {"input_ids": self.row(pieces), "encoder_hidden_states": encoded, self._cache_argument: cache}
            return self.scaled(self.model.decoder(**inputs, use_cache=True).last_hidden_state[0])

    def scaled(self, states: Tensor) -> Tensor:
        shape = self.model.config
        return states * shape.d_model**-0.5 if getattr(shape, "scale_decoder_outputs", False) else states

    def logits(self, states: Tensor, among: Sequence[int] | None = None) -> Tensor:
        """For the whole vocabulary, or only for the pieces `among`. In mT5 the first is most of the decoder's work."""
        head = self.model.lm_head
        with self.precision():
            if among is None:
                return head(states).float()
            return (states @ (head.rows(among) if isinstance(head, Int8Linear) else head.weight[list(among)]).T).float()

    def loss(self, source: Sequence[str], target: Sequence[str]) -> Tensor:
        """The mean cross-entropy of the target's pieces."""
        vocabulary = self.vocabulary
        pieces = vocabulary.pieces(target)
        states = self.decode(vocabulary.prompt(source), vocabulary.opening + pieces)
        wanted = self.row([*pieces, vocabulary.end])[0]
        return torch.nn.functional.cross_entropy(self.logits(states[-len(wanted) :]), wanted)

    def row(self, pieces: Sequence[int]) -> Tensor:
        return torch.tensor([list(pieces)], device=self.device)
