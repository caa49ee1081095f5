"""Counts the bytes of live tensors, on any device. It slows every operation, so nothing is timed under it."""

import weakref
from typing import Any

from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from corefcli.neural.trainable import Trainable
from corefcli.profiling.meter import MEGABYTE


class TensorCounter(TorchDispatchMode):
    """As a context, it follows the network's weights and all that is computed on its device."""

    def __init__(self, network: Trainable) -> None:
        super().__init__()
        self._device = network.device.type
        self._sizes: dict[int, int] = {}
        self._live = self._peak = 0
        for tensor in (*network.parameters(), *network.buffers()):
            self._count(tensor)

    @property
    def peak_mb(self) -> float:
        return self._peak / MEGABYTE

    def __torch_dispatch__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        for leaf in tree_leaves(result):
            if isinstance(leaf, Tensor) and leaf.device.type == self._device:
                self._count(leaf)
        return result

    def _count(self, tensor: Tensor) -> None:
        """Views share a storage, which counts once."""
        storage = tensor.untyped_storage()
        if id(storage) not in self._sizes:
            self._sizes[id(storage)] = storage.nbytes()
            self._live += storage.nbytes()
            self._peak = max(self._peak, self._live)
            weakref.finalize(storage, self._forget, id(storage)).atexit = False

    def _forget(self, key: int) -> None:
        self._live -= self._sizes.pop(key)
