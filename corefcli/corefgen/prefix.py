"""Prefix tuning: learnt keys and values that come before the text's own in every layer's self-attention."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

_WIDTH = 512  # of the MLP through which a prefix is learnt


def new_prefix(shape: Any, layers: int, tokens: int) -> Any:
    """`shape` is a T5's configuration."""
    import peft  # slow to import

    settings = peft.PrefixTuningConfig(
        num_virtual_tokens=tokens,
        num_layers=layers,
        token_dim=shape.num_heads * shape.d_kv,
        prefix_projection=True,
        encoder_hidden_size=_WIDTH,
    )
    return peft.PrefixEncoder(settings)


def keys_and_values(prefix: Any, shape: Any) -> Tensor:
    """(layers, 2, 1, heads, tokens, head width)"""
    table = prefix.embedding.weight
    vectors = prefix(torch.arange(len(table), device=table.device)[None])
    return vectors.view(1, len(table), -1, 2, shape.num_heads, shape.d_kv).permute(2, 3, 0, 4, 1, 5)


def takes_prefix(encoder: Any) -> bool:
    """LongT5's encoder attends in blocks, before which nothing can stand."""
    return hasattr(encoder.block[0].layer[0], "SelfAttention")


def encode_after(prefix: Tensor, encoder: Any, pieces: Tensor) -> Tensor:
    """A T5 encoder's own pass, which `transformers` cannot give a prefix. `prefix` is from `keys_and_values`."""
    states, tokens = encoder.embed_tokens(pieces), prefix.shape[4]
    length = tokens + pieces.shape[1]
    for block, (keys, values) in zip(encoder.block, prefix, strict=True):
        attention, normalized = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
        if attention.has_relative_attention_bias:  # the first layer has, and most models share it
            bias = attention.compute_bias(length, length)[:, :, tokens:]
        query, key, value = (
            layer(normalized).unflatten(2, (attention.n_heads, -1)).transpose(1, 2)
            for layer in (attention.q, attention.k, attention.v)
        )
        key, value = torch.cat([keys, key], 2), torch.cat([values, value], 2)
        attended = scaled_dot_product_attention(query, key, value, bias, scale=1)
        states = block.layer[-1](states + attention.o(attended.transpose(1, 2).flatten(2)))
    return encoder.final_layer_norm(states)
