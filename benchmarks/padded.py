"""The clusterer as the paper writes it: the reference for tests and benchmarks, and unused by the commands."""

import torch
from torch import Tensor

from corefcli.meic.network.clusterer import Clusterer


def padded_logits(
    clusterer: Clusterer, mentions: Tensor, row_mention: Tensor, pair_row: Tensor, pair_member: Tensor, features: Tensor
) -> Tensor:
    """What `Clusterer.forward` gives, from the unprojected `mentions`."""
    rows, heads = len(row_mention), clusterer.heads
    sizes = torch.bincount(pair_row, minlength=rows)
    length = int(sizes.max()) + 1
    places = (pair_row, torch.arange(len(pair_row)) - (sizes.cumsum(0) - sizes)[pair_row] + 1)

    block = mentions.new_zeros(rows, length, clusterer.width)  # M in equation 1
    block[:, 0] = mentions[row_mention]
    block[places] = mentions[pair_member]
    padding = torch.arange(length) > sizes[:, None]
    terms = clusterer.pair_terms
    if terms is None:
        return clusterer.classifier(clusterer.layer(block, src_key_padding_mask=padding)[:, 0]).squeeze(1)

    pair = mentions.new_zeros(rows, length, clusterer.pair_width)
    pair[places] = terms(terms.mention(mentions)[row_mention[pair_row]], terms.member(mentions)[pair_member], features)
    bias = mentions.new_zeros(rows, heads, length, length)
    bias[:, :, 0] = terms.score(pair).transpose(1, 2)
    bias = bias.masked_fill(padding[:, None, None], -torch.inf)
    attention = clusterer.layer.self_attn
    attended, weights = attention(block, block, block, attn_mask=bias.flatten(0, 1), average_attn_weights=False)
    pooled = torch.einsum("rhl,rlhd->rhd", weights[:, :, 0], pair.unflatten(2, (heads, -1)))
    attended = torch.cat([attended[:, :1] + terms.output(pooled.flatten(1))[:, None], attended[:, 1:]], 1)

    # The members' log-sum-exp, recovered from their weights and the mention's score for itself.
    query, key, _ = (block[:, 0] @ attention.in_proj_weight.T + attention.in_proj_bias).chunk(3, 1)
    own_score = (query * key).unflatten(1, (heads, -1)).sum(2) * attention.head_dim**-0.5
    evidence = own_score + weights[:, :, 0, 1:].sum(2).log() - weights[:, :, 0, 0].log()
    return clusterer.classify(clusterer.finish_layer(block, attended)[:, 0], block[:, 0] * attended[:, 0], evidence)
