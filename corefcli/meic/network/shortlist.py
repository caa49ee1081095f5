"""A cheap scorer of candidates, so that the clusterer need see only the best few. An addition to the paper.

An entity scores as its best member does: a product of two short vectors, plus a number for each pair feature. No
pair's score depends on earlier links, so prediction computes it for many mentions at once, in `memory/block.py`.
"""

import torch
from torch import Tensor, nn

from corefcli.config import ModelConfig
from corefcli.meic.memory.features import ALL_VALUES, OF_PAIR, SHIFTS

_WIDTH = 48
_FEATURE_SCALE = 32.0  # Adam moves a weight by about the learning rate a step, and these have to reach whole logits


class Shortlist(nn.Module):
    def __init__(self, config: ModelConfig, width: int) -> None:
        super().__init__()
        self.size = config.shortlist
        self.sketch = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 2 * _WIDTH))
        self.features = nn.Parameter(torch.zeros(ALL_VALUES))

    @property
    def feature_scores(self) -> Tensor:
        return _FEATURE_SCALE * self.features

    def forward(
        self, sketches: Tensor, row_mention: Tensor, pair_row: Tensor, pair_member: Tensor, features: Tensor
    ) -> Tensor:
        """One logit for each row of `Pairs`. A sketch's first half is for placing it, and its second for later."""
        new, old = sketches.chunk(2, 1)
        rows = (features + features.new_tensor(SHIFTS))[:, OF_PAIR]
        scores = (new.index_select(0, row_mention[pair_row]) * old.index_select(0, pair_member)).sum(1)
        scores = scores + self.feature_scores.index_select(0, rows.flatten()).view_as(rows).sum(1)
        return scores.new_zeros(len(row_mention)).scatter_reduce(0, pair_row, scores, "amax", include_self=False)
