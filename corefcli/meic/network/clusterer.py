"""The Transformer clusterer (equations 1-3), computed without padding.

The paper runs one Transformer layer over [mention, members of an entity] and reads the mention's row. That row
depends only on the mention's query and on each member's key and value. So every mention is projected once, and the
rest of the layer runs on one row for each entity. `benchmarks/padded.py` has the paper's form of the same function.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from corefcli.config import ModelConfig
from corefcli.meic.memory.features import CONTEXT_VALUES, DIALOGUE_END, DIALOGUE_VALUES, GENERAL_COUNT, GENERAL_VALUES


class PairTerms(nn.Module):
    """A vector for each (mention, member), which shifts the member's attention score and adds to its value."""

    def __init__(self, config: ModelConfig, width: int) -> None:
        super().__init__()
        pair_width = config.pair_width
        self.mention = nn.Linear(width, pair_width)
        self.member = nn.Linear(width, pair_width, bias=False)
        # From zero, so that a value never met in training (a speaker, in LitBank) has no effect.
        self.features = nn.Parameter(torch.zeros(GENERAL_VALUES, pair_width))
        self.dialogue = nn.Parameter(torch.zeros(DIALOGUE_VALUES, pair_width)) if config.dialogue else None
        self.context = nn.Parameter(torch.zeros(CONTEXT_VALUES, pair_width)) if config.dialogue else None
        self.score = nn.Linear(pair_width, config.attention_heads, bias=False)
        self.output = nn.Linear(pair_width, width, bias=False)

    def forward(self, mention: Tensor, member: Tensor, features: Tensor) -> Tensor:
        # The general features have few values, so one product with their indicators is faster than a look-up for each.
        chosen = member.new_zeros(features.shape[0], GENERAL_VALUES)
        total = mention + member + chosen.scatter(1, features[:, :GENERAL_COUNT], FEATURE_SCALE) @ self.features
        dialogue, context = features[:, GENERAL_COUNT:DIALOGUE_END], features[:, DIALOGUE_END:]
        for weights, columns in ((self.dialogue, dialogue), (self.context, context)):
            if weights is not None:
                table = FEATURE_SCALE * weights
                for column in columns.unbind(1):
                    total = total + table.index_select(0, column)
        return functional.relu(total)


# Adam moves a weight by about the learning rate a step, and a small corpus gives few steps.
FEATURE_SCALE = 8.0


class Clusterer(nn.Module):
    def __init__(self, config: ModelConfig, width: int) -> None:
        super().__init__()
        self.width = width
        self.heads = config.attention_heads
        self.pair_width = config.pair_width
        self.layer = nn.TransformerEncoderLayer(
            width, self.heads, config.feedforward_ratio * width, config.clusterer_dropout, "gelu", batch_first=True
        )
        self.layer.self_attn.dropout = 0.0  # most entities have one member, and dropping it would hide them
        self.pair_terms = PairTerms(config, width) if self.pair_width else None
        inputs = 2 * width + self.heads if self.pair_width else width
        self.classifier = nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, 1))

    def project(self, mentions: Tensor) -> tuple[Tensor, Tensor]:
        """(mentions, width) to what each needs while it is being placed, and what it needs as a member."""
        attention = self.layer.self_attn
        query, key, value = functional.linear(mentions, attention.in_proj_weight, attention.in_proj_bias).chunk(3, 1)
        query = query * attention.head_dim**-0.5
        own_score = self._by_head(query * key).sum(2)
        queries, memories = [mentions, query, value, own_score], [key, value]
        if self.pair_terms is not None:
            queries.append(self.pair_terms.mention(mentions))
            memories.append(self.pair_terms.member(mentions))
        return torch.cat(queries, 1), torch.cat(memories, 1)

    def forward(
        self,
        queries: Tensor,
        memories: Tensor,
        row_mention: Tensor,
        pair_row: Tensor,
        pair_member: Tensor,
        features: Tensor,
    ) -> Tensor:
        """One logit for each row. The first two arguments come from `project`, the others from `Pairs`."""
        width, heads, rows = self.width, self.heads, row_mention.shape[0]
        alone = queries.shape[0] == 1  # as in prediction, where broadcasting spares a copy for each row and pair
        mention, query, own_value, own_score, mention_term = (
            queries if alone else queries.index_select(0, row_mention)
        ).split([width, width, width, heads, self.pair_width], 1)
        widths = [width, width, self.pair_width]
        if alone:
            key, value, member_term = _select_parts(memories, pair_member, widths)
            scores = key @ (query * self._head_columns(width, key)).T
        else:
            key, value, member_term = memories.index_select(0, pair_member).split(widths, 1)
            scores = self._by_head(query.index_select(0, pair_row) * key).sum(2)  # (pairs, heads)
            mention_term = mention_term.index_select(0, pair_row)
        if self.pair_terms is not None:
            pair = self.pair_terms(mention_term, member_term, features)
            scores = scores + self.pair_terms.score(pair)

        # A softmax over each row's members, then the share that the mention's attention to itself leaves to them.
        peak = scores.new_full((rows, heads), -torch.inf)
        peak = peak.scatter_reduce(0, pair_row[:, None].expand_as(scores), scores.detach(), "amax")
        weights = (scores - peak.index_select(0, pair_row)).exp()
        total = _sum_rows(weights, pair_row, rows)
        evidence = peak + total.log()  # (rows, heads)
        share = torch.sigmoid(evidence - own_score)
        weights = weights * (share / total).index_select(0, pair_row)

        context = _sum_rows(self._weigh(weights, value), pair_row, rows) + self._weigh(1 - share, own_value)
        attended = self.layer.self_attn.out_proj(context)
        if self.pair_terms is not None:
            attended = attended + self.pair_terms.output(_sum_rows(self._weigh(weights, pair), pair_row, rows))
        return self.classify(self.finish_layer(mention, attended), mention * attended, evidence)

    def finish_layer(self, states: Tensor, attended: Tensor) -> Tensor:
        """What follows attention in a Transformer layer."""
        layer = self.layer
        states = layer.norm1(states + layer.dropout1(attended))
        return layer.norm2(states + layer.dropout2(layer.linear2(functional.gelu(layer.linear1(states)))))

    def classify(self, output: Tensor, product: Tensor, evidence: Tensor) -> Tensor:
        """Equation 3, before the sigmoid.

        Attention weights sum to 1 however poor the members are, so beside the pair features the classifier also gets
        the log-sum-exp of the members' scores, and the product of the mention with what it attended to.
        """
        if self.pair_terms is not None:
            output = torch.cat([output, product, evidence], 1)
        return self.classifier(output).squeeze(1)

    def _by_head(self, vectors: Tensor) -> Tensor:
        return vectors.unflatten(1, (self.heads, -1))

    def _head_columns(self, width: int, like: Tensor) -> Tensor:
        """(heads, width): 1 in the columns that belong to each head."""
        return torch.eye(self.heads, dtype=like.dtype, device=like.device).repeat_interleave(width // self.heads, 1)

    def _weigh(self, weights: Tensor, vectors: Tensor) -> Tensor:
        """Each head's part of the vectors times its weight. ONNX Runtime broadcasts over short rows too slowly."""
        if torch.onnx.is_in_onnx_export():
            return weights @ self._head_columns(vectors.shape[1], vectors) * vectors
        return (weights[:, :, None] * self._by_head(vectors)).flatten(1)


def _select_parts(table: Tensor, rows: Tensor, widths: list[int]) -> list[Tensor]:
    """`table[rows].split(widths, 1)`, with one copy where ONNX Runtime would make two."""
    unit = math.gcd(*widths)
    blocks, each = table.reshape(-1, unit), table.shape[1] // unit
    parts = torch.arange(each, device=rows.device).split([width // unit for width in widths])
    return [functional.embedding(rows[:, None] * each + part, blocks).flatten(1) for part in parts]


def _sum_rows(values: Tensor, pair_row: Tensor, rows: int) -> Tensor:
    return values.new_zeros((rows, *values.shape[1:])).index_add(0, pair_row, values)
