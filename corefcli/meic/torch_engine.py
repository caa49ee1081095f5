"""Runs a network for the resolver with PyTorch, on any device."""

import threading
from collections import deque
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from corefcli.meic.engine import Embedded, Encoded
from corefcli.meic.memory.pairs import Pairs
from corefcli.meic.network.model import Network
from corefcli.meic.text.passages import Passage

_GPU_BATCH = 16


class TorchEngine:
    """`encode` stands in for the network's own, to reuse states. It is given one passage at a time.

    Only the encoder runs on a GPU. Linking is dozens of tiny operations for each mention, with a wait for their result.
    """

    backend = "torch"

    def __init__(self, network: Network, encode: Callable[[Passage], Tensor] | None = None) -> None:
        self.network = network
        self.device = network.device.type
        # A CPU gains nothing from a batch, and would pay for its padding.
        self.ahead = 1 if self.device == "cpu" or encode else _GPU_BATCH
        self.config = network.config
        self.splitter = network.encoder.splitter
        self._encode = encode or network.encode
        self._heads = network if self.device == "cpu" else network.heads_on_cpu()
        self._waiting: deque[tuple[Passage, list[Tensor]]] = deque()
        self._lock = threading.Lock()

    def submit(self, passage: Passage, dataset: int | None = None) -> Callable[[], Encoded]:
        """It is encoded when its states are wanted, in a batch with those that were submitted next."""
        found: list[Tensor] = []
        self._waiting.append((passage, found))

        def states() -> Encoded:
            with self._lock:
                while not found:
                    batch = [self._waiting.popleft() for _ in range(min(self.ahead, len(self._waiting)))]
                    for (_, own), encoded in zip(batch, self._encode_batch([each for each, _ in batch]), strict=True):
                        own.append(encoded)
            return Encoded(found[0].cpu().numpy())

        return states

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
