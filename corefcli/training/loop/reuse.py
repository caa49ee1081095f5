"""Remembers what the frozen part of the encoder gave, so that only the first epoch pays for it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import torch
from torch import Tensor

from corefcli.meic.network.model import Network
from corefcli.meic.text.passages import Passage

_CGROUPS = (("memory.max", "memory.current"), ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes"))


def _free_memory(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """This process's share, within a container's limit."""
    free = psutil.virtual_memory().available
    for limit, used in _CGROUPS:
        with suppress(OSError, ValueError):
            free = min(free, int((cgroup / limit).read_text()) - int((cgroup / used).read_text()))
    return max(0, free) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))


class ReusingEncoder:
    """Encodes like `Network.encode`, and to the same bits.

    Until `start_tuning` the whole encoder is frozen, and its output is kept as well. States are kept only on the
    CPU, where they save most, and only in a third of the free memory.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        encoder = network.encoder
        # Layers are passed over only up to the first whose own output goes into the word states.
        self._frozen = list(encoder.layers[: min([encoder.frozen_layers, *encoder.mixed_layers])])
        self._room = _free_memory() // 3 if network.device.type == "cpu" else 0
        self._lower: dict[bytes, Any] = {}
        self._whole: dict[bytes, Tensor] = {}
        self.tuning = self._is_aside = False

    def start_tuning(self) -> None:
        self.tuning = True
        self._room += sum(states.nbytes for states in self._whole.values())
        self._whole.clear()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """For a change to the frozen layers. Meanwhile they all run, and afterwards nothing is remembered."""
        self._is_aside = True
        yield
        self._is_aside = False
        self._lower.clear()
        self._whole.clear()

    def __call__(self, passage: Passage) -> Tensor:
        if self._is_aside:
            return self._network.encode(passage)
        if len(passage.windows) > 1:
            with torch.set_grad_enabled(self.tuning and torch.is_grad_enabled()):
                return self._network.encode(passage)
        (window,) = passage.windows
        key = window.pieces.tobytes() + window.owners.tobytes()
        if key in self._whole:
            return self._whole[key]
        with (
            self._lower_layers(window.pieces.tobytes()),
            torch.set_grad_enabled(self.tuning and torch.is_grad_enabled()),
        ):
            states = self._network.encode(passage)
        if not self.tuning and self._reserve(states):
            self._whole[key] = states
        return states

    def _reserve(self, output: Any) -> bool:
        parts = output if isinstance(output, tuple | list) else [output]
        size = sum(part.nbytes for part in parts if isinstance(part, Tensor))
        if size > self._room:
            return False
        self._room -= size
        return True

    @contextmanager
    def _lower_layers(self, key: bytes) -> Iterator[None]:
        """Have every frozen layer answer with what the last of them gave before, or else record that.

        The rest of the model runs as it always does, so this works for any architecture.
        """
        if key in self._lower:
            for layer in self._frozen:
                layer.forward = lambda *_, **__: self._lower[key]
            try:
                yield
            finally:
                for layer in self._frozen:
                    del layer.forward
        elif self._frozen:

            def record(_layer: object, _inputs: object, output: Any) -> None:
                if self._reserve(output):
                    self._lower[key] = output

            with self._frozen[-1].register_forward_hook(record):
                yield
        else:
            yield
