"""Measures time by stage and peak memory over one piece of work."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Self

import psutil

MEGABYTE = 2**20
_SAMPLE_SECONDS = 0.005


@dataclass(frozen=True)
class Memory:
    """Peaks, in MB. The GPU's are None on a CPU."""

    process_mb: float
    gpu_allocated_mb: float | None = None
    gpu_reserved_mb: float | None = None
    gpu_clusterer_mb: float | None = None
    tensor_mb: float | None = None  # None unless they were counted


class Meter:
    """Use it as a context around the work, and `stage` around its parts. `cuda` comes from `allocator_of`."""

    def __init__(self, stages: Iterable[str], cuda: Any = None) -> None:
        self.seconds = dict.fromkeys(stages, 0.0)
        self._cuda = cuda
        self._process = psutil.Process()
        self._running: list[str] = []
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample, daemon=True)
        self._peak = self._allocated = self._reserved = self._clusterer = self._clusterer_held = self._at_lap = 0

    def __enter__(self) -> Self:
        if self._cuda:
            self._cuda.empty_cache()
            self._cuda.reset_peak_memory_stats()
        self._sampler.start()
        self._began = self._lap_began = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self._lap()
        self.seconds["total"] = time.perf_counter() - self._began
        self._done.set()
        self._sampler.join()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """The time of a stage inside another counts for the inner one alone."""
        self._lap()
        self._running.append(name)
        try:
            yield
        finally:
            self._lap()
            self._running.pop()

    @property
    def memory(self) -> Memory:
        gpu = (self._allocated, self._reserved, self._clusterer) if self._cuda else ()
        return Memory(*(size / MEGABYTE for size in (self._peak, *gpu)))

    def process_bytes(self) -> int:
        size: int = self._process.memory_info().rss
        self._peak = max(self._peak, size)
        return size

    def _sample(self) -> None:
        # The system's own high-water mark is for the life of the process, not for one document.
        self.process_bytes()
        while not self._done.wait(_SAMPLE_SECONDS):
            self.process_bytes()

    def _lap(self) -> None:
        stage = self._running[-1] if self._running else None
        if self._cuda:
            self._gpu_lap(stage)
        now = time.perf_counter()
        if stage:
            self.seconds[stage] += now - self._lap_began
        self._lap_began = now

    def _gpu_lap(self, stage: str | None) -> None:
        cuda = self._cuda
        cuda.synchronize()
        peak, current = cuda.max_memory_allocated(), cuda.memory_allocated()
        self._allocated = max(self._allocated, peak)
        self._reserved = max(self._reserved, cuda.max_memory_reserved())
        if stage == "cluster":  # its share is what it keeps between turns, and the most that one turn adds
            self._clusterer = max(self._clusterer, self._clusterer_held + peak - self._at_lap)
            self._clusterer_held += current - self._at_lap
        elif stage == "backward":  # which frees all that it has kept
            self._clusterer_held = 0
        self._at_lap = current
        cuda.reset_peak_memory_stats()


def allocator_of(device: str) -> Any:
    """`torch.cuda`, or what stands in for it, or None on a CPU."""
    if device == "cpu":
        return None
    import torch

    if device == "cuda":
        return torch.cuda
    return SimpleNamespace(  # MPS records no peaks, so its figures are those between stages
        empty_cache=torch.mps.empty_cache,
        synchronize=torch.mps.synchronize,
        memory_allocated=torch.mps.current_allocated_memory,
        max_memory_allocated=torch.mps.current_allocated_memory,
        max_memory_reserved=torch.mps.driver_allocated_memory,
        reset_peak_memory_stats=lambda: None,
    )
