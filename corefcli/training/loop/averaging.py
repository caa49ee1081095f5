"""The mean of the weights at the ends of a run's last epochs. On a small corpus it is often better than any of them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor


class WeightAverage:
    def __init__(self, weights: Mapping[str, Tensor], sums: Mapping[str, Tensor], count: int) -> None:
        """`sums` and `count` are those of a resumed run."""
        self._weights = weights
        self.sums = dict(sums)
        self.count = count

    def add(self) -> None:
        self.sums = {name: weight.detach().cpu() + self.sums.get(name, 0) for name, weight in self._weights.items()}
        self.count += 1

    @contextmanager
    def applied(self) -> Iterator[None]:
        latest = {name: weight.detach().clone() for name, weight in self._weights.items()}
        self._assign({name: total / self.count for name, total in self.sums.items()})
        try:
            yield
        finally:
            self._assign(latest)

    @torch.no_grad()
    def _assign(self, values: Mapping[str, Tensor]) -> None:
        for name, weight in self._weights.items():
            weight.copy_(values[name])
