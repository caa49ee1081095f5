"""All of MEIC-DT's layers, as one module."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from corefcli.config import Classifier, ModelConfig
from corefcli.errors import CorefError
from corefcli.meic.network.clusterer import Clusterer
from corefcli.meic.network.encoder import Encoder
from corefcli.meic.network.extractor import MentionEmbedder, MentionExtractor
from corefcli.meic.network.linear import LinearClassifier
from corefcli.meic.network.shortlist import Shortlist
from corefcli.meic.text.passages import Passage, Window
from corefcli.neural.trainable import Trainable


class Heads(Trainable):
    """The layers above the encoder."""

    config: ModelConfig

    def add_heads(self, config: ModelConfig, inputs: int) -> None:
        self.config = config
        width = config.width or inputs
        if width % config.attention_heads or config.pair_width % config.attention_heads:
            raise CorefError(f"the clusterer's {config.attention_heads} heads do not divide its width")
        self.dropout = nn.Dropout(config.dropout)
        self.extractor = MentionExtractor(config, inputs, config.extractor_width or inputs)
        self.embedder = MentionEmbedder(config, inputs, width)
        self.clusterer = (LinearClassifier if config.classifier is Classifier.LINEAR else Clusterer)(config, width)
        self.shortlist = Shortlist(config, width) if config.shortlist else None
        self.eval()

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def dataset_tensor(self, dataset: int) -> Tensor:
        return torch.tensor([dataset], device=self.device)


class Network(Heads):
    def __init__(self, config: ModelConfig, encoder: Encoder | None = None) -> None:
        super().__init__()
        self.encoder = encoder or Encoder(config.encoder)
        self.add_heads(replace(config, encoder=self.encoder.config), self.encoder.width)

    def heads_on_cpu(self) -> Heads:
        """A copy."""
        heads = Heads()
        with torch.random.fork_rng([]):
            heads.add_heads(self.config, self.encoder.width)
        heads.load_state_dict(self.state_dict(), strict=False)
        return heads

    def stored_tensors(self) -> dict[str, Tensor]:
        return {**self.trained_weights(), **self.encoder.stored_constants()}

    def encode(self, passage: Passage) -> Tensor:
        """(words, encoder width)"""
        parts = (self.encoder(self.tensor(w.pieces[None]), self.tensor(w.pooling())) for w in passage.windows)
        return sum(parts, next(parts))

    def encode_together(self, windows: Sequence[Window]) -> list[Tensor]:
        """The word states of several windows, from one padded pass."""
        pieces = [self.tensor(window.pieces) for window in windows]
        padded = pad_sequence(pieces, batch_first=True, padding_value=self.encoder.padding)
        mask = pad_sequence([torch.ones_like(row) for row in pieces], batch_first=True)
        states = self.encoder.piece_states(padded, mask)
        return [self.tensor(w.pooling()) @ row[: len(w.pieces)] for w, row in zip(windows, states, strict=True)]
