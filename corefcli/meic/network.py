"""All of MEIC-DT's layers, as one module."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from corefcli.config import ModelConfig
from corefcli.errors import CorefError
from corefcli.meic.clusterer import Clusterer
from corefcli.meic.encoder import Encoder
from corefcli.meic.extractor import MentionEmbedder, MentionExtractor
from corefcli.meic.passages import Passage


class Network(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.encoder = Encoder(config.encoder)
        self.config = replace(config, encoder=self.encoder.config)
        width = config.width or self.encoder.width
        if width % config.attention_heads or config.pair_width % config.attention_heads:
            raise CorefError(f"the clusterer's {config.attention_heads} heads do not divide its width")
        self.dropout = nn.Dropout(config.dropout)
        self.extractor = MentionExtractor(config, self.encoder.width, width)
        self.embedder = MentionEmbedder(config, self.encoder.width, width)
        self.clusterer = Clusterer(config, width)
        self.eval()

    @property
    def device(self) -> torch.device:
        return self.clusterer.layer.linear1.weight.device

    def trained_weights(self) -> dict[str, nn.Parameter]:
        """What training changes, and so what a model folder stores."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def encode(self, passage: Passage) -> Tensor:
        """(words, encoder width)"""
        parts = (self.encoder(self.tensor(window.pieces), self.tensor(window.pooling())) for window in passage.windows)
        return sum(parts, next(parts))
