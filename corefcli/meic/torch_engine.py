"""Runs a network for the resolver with PyTorch, on any device."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from corefcli.meic.engine import Embedded, Encoded
from corefcli.meic.memory.pairs import Pairs
from corefcli.meic.network.model import Network
from corefcli.meic.text.passages import Passage
from corefcli.resolving import ReadAhead, is_allowed

_GPU_BATCH = 16


def _batches(passages: Iterable[Passage | None], size: int, across: ReadAhead) -> Iterator[list[Passage | None]]:
    batch: list[Passage | None] = []
    for passage in passages:
        batch.append(passage)
        if len(batch) == size or (passage is None and not is_allowed(across)):
            yield batch
            batch = []
    yield batch


class TorchEngine:
    """`encode` stands in for the network's own, to reuse states. It is given one passage at a time.

    Only the encoder runs on a GPU. Linking is dozens of tiny operations for each mention, with a wait for their result.
    """

    backend = "torch"

    def __init__(self, network: Network, encode: Callable[[Passage], Tensor] | None = None) -> None:
        self.network = network
        self.device = network.device.type
        # A CPU gains nothing from a batch, and would pay for its padding.
        self.batch_size = 1 if self.device == "cpu" or encode else _GPU_BATCH
        self.config = network.config
        self.splitter = network.encoder.splitter
        self._encode = encode or network.encode
        self._heads = network if self.device == "cpu" else network.heads_on_cpu()

    def encode(self, passages: Iterable[Passage | None], across: ReadAhead = False) -> Iterator[Encoded | None]:
        for batch in _batches(passages, self.batch_size, across):
            states = iter(self._encode_batch([passage for passage in batch if passage]))
            yield from (Encoded(passage, next(states).cpu().numpy()) if passage else None for passage in batch)

    @torch.no_grad()
    def _encode_batch(self, passages: list[Passage]) -> list[Tensor]:
        if len(passages) > 1 and all(len(passage.windows) == 1 for passage in passages):
            return self.network.encode_together([passage.windows[0] for passage in passages])
        return [self._encode(passage) for passage in passages]

    @torch.no_grad()
    def extract(self, states: np.ndarray, dataset: int) -> list[np.ndarray]:
        network = self._heads
        outputs = network.extractor(network.tensor(states), network.dataset_tensor(dataset))
        return [logits.numpy() for logits in outputs]

    @torch.no_grad()
    def embed(self, states: np.ndarray, dataset: int, sites: np.ndarray) -> Embedded:
        network, types = self._heads, self._heads.embedder.types
        vectors = network.embedder(network.tensor(states), network.dataset_tensor(dataset), network.tensor(sites))
        queries, memories = network.clusterer.project(vectors)
        layers = types, network.shortlist and network.shortlist.sketch
        return Embedded(queries, memories, *(None if each is None else each(vectors).numpy() for each in layers))

    def feature_scores(self) -> np.ndarray:
        assert self._heads.shortlist is not None
        return self._heads.shortlist.feature_scores.detach().numpy()

    def table(self, rows: int, like: Tensor) -> Tensor:
        return like.new_zeros(rows, like.shape[1])

    @torch.no_grad()
    def link(self, queries: Tensor, memories: Tensor, pairs: Pairs) -> np.ndarray:
        indices = pairs._replace(row_mention=np.zeros_like(pairs.row_mention))
        return self._heads.clusterer(queries, memories, *map(self._heads.tensor, indices)).numpy()
