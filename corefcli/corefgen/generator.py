"""The frozen sequence-to-sequence model, with the prefix or the adapters that are learnt."""

from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from typing import Self

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from corefcli.config import GeneratorConfig
from corefcli.corefgen.prefix import encode_after, keys_and_values, new_prefix, takes_prefix
from corefcli.corefgen.vocabulary import Vocabulary
from corefcli.errors import ModelError
from corefcli.neural.adapters import add_adapters
from corefcli.neural.devices import mixed_precision
from corefcli.neural.pretrained import load_pretrained
from corefcli.neural.trainable import Trainable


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

    def encode(self, prompt: Sequence[int]) -> Tensor:
        """(1, pieces, width)"""
        with mixed_precision(self.device, self.bfloat16_on_cpu):
            if self.encoder_prefix:
                prefix = keys_and_values(self.encoder_prefix, self.model.config)
                return encode_after(prefix, self.model.encoder, self._row(prompt))
            return self.model.encoder(input_ids=self._row(prompt)).last_hidden_state

    def new_cache(self) -> EncoderDecoderCache:
        """The decoder's memory before its first piece: the prefix's keys and values for each layer, if there is one."""
        cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        if self.prefix:
            for layer, (keys, values) in enumerate(keys_and_values(self.prefix, self.model.config)):
                cache.self_attention_cache.update(keys, values, layer)
        return cache

    def decode(self, encoded: Tensor, cache: EncoderDecoderCache, pieces: Sequence[int]) -> Tensor:
        """(pieces, width): the decoder's states after each of `pieces`, which are added to `cache`."""
        with mixed_precision(self.device, self.bfloat16_on_cpu):
            inputs = {"input_ids": self._row(pieces), "encoder_hidden_states": encoded, self._cache_argument: cache}
            states = self.model.decoder(**inputs, use_cache=True).last_hidden_state[0]
        shape = self.model.config
        return states * shape.d_model**-0.5 if getattr(shape, "scale_decoder_outputs", False) else states

    def logits(self, states: Tensor, among: Sequence[int] | None = None) -> Tensor:
        """For the whole vocabulary, or only for the pieces `among`. In mT5 the first is most of the decoder's work."""
        weight = self.model.lm_head.weight
        with mixed_precision(self.device, self.bfloat16_on_cpu):
            return (states @ (weight if among is None else weight[list(among)]).T).float()

    def loss(self, source: Sequence[str], target: Sequence[str]) -> Tensor:
        """The mean cross-entropy of the target's pieces."""
        vocabulary = self.vocabulary
        pieces = vocabulary.pieces(target)
        states = self.decode(self.encode(vocabulary.prompt(source)), self.new_cache(), vocabulary.opening + pieces)
        wanted = self._row([*pieces, vocabulary.end])[0]
        return torch.nn.functional.cross_entropy(self.logits(states[-len(wanted) :]), wanted)

    def _row(self, pieces: Sequence[int]) -> Tensor:
        return torch.tensor([list(pieces)], device=self.device)
