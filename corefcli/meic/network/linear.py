"""The paper's "linear" baseline (Toshniwal et al. 2020): an entity is one vector, the mean of its mentions.

It has the Transformer clusterer's interface. Each row has one pair, whose member is the entity's latest mention and
holds the mean up to that mention.
"""

import torch
from torch import Tensor, nn

from corefcli.config import ModelConfig
from corefcli.meic.memory.features import DISTANCE_AND_SIZE, GENERAL_VALUES

_FEATURE_WIDTH = 20


class LinearClassifier(nn.Module):
    def __init__(self, config: ModelConfig, width: int) -> None:
        super().__init__()
        self.features = nn.Embedding(GENERAL_VALUES, _FEATURE_WIDTH)
        hidden = config.feedforward_ratio * width
        self.classifier = nn.Sequential(
            nn.Linear(3 * width + len(DISTANCE_AND_SIZE) * _FEATURE_WIDTH, hidden),
            nn.GELU(),
            nn.Dropout(config.clusterer_dropout),
            nn.Linear(hidden, 1),
        )

    def project(self, mentions: Tensor) -> tuple[Tensor, Tensor]:
        return mentions, mentions.clone()

    def forward(
        self,
        queries: Tensor,
        memories: Tensor,
        row_mention: Tensor,
        pair_row: Tensor,
        pair_member: Tensor,
        features: Tensor,
    ) -> Tensor:
        mention, entity = queries.index_select(0, row_mention), memories.index_select(0, pair_member)
        buckets = [self.features(features[:, column]) for column in DISTANCE_AND_SIZE]
        return self.classifier(torch.cat([entity, mention, entity * mention, *buckets], 1)).squeeze(1)


def running_means(mentions: Tensor, owners: Tensor) -> Tensor:
    """For each mention, the mean of its entity's mentions up to and including it. `owners` has their entities."""
    earlier = (owners[:, None] == owners).tril().to(mentions)
    return earlier @ mentions / earlier.sum(1, keepdim=True)
