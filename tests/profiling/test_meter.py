from itertools import count

import pytest
import torch

from corefcli.neural.trainable import Trainable
from corefcli.profiling import meter
from corefcli.profiling.meter import MEGABYTE, Meter
from corefcli.profiling.tensors import TensorCounter


class FakeCuda:
    """The bookkeeping of `torch.cuda`'s allocator."""

    def __init__(self):
        self.now = self.peak = self.reserved = 0

    def change(self, *megabytes):
        for size in megabytes:
            self.now += size * MEGABYTE
            self.peak = max(self.peak, self.now)
            self.reserved = max(self.reserved, self.now + MEGABYTE)

    def reset_peak_memory_stats(self):
        self.peak = self.now

    def memory_allocated(self):
        return self.now

    def max_memory_allocated(self):
        return self.peak

    def max_memory_reserved(self):
        return self.reserved

    def synchronize(self):
        pass

    empty_cache = synchronize


def test_the_clusterers_share_is_what_it_keeps_and_adds():
    cuda = FakeCuda()
    cuda.change(400)
    with Meter(["encode", "cluster"], cuda) as measured:
        for _ in range(2):
            with measured.stage("encode"):
                cuda.change(100, -90)
            with measured.stage("cluster"):
                cuda.change(7, -5)
    memory = measured.memory
    assert (memory.gpu_allocated_mb, memory.gpu_reserved_mb, memory.gpu_clusterer_mb) == (512, 513, 9)


def test_an_inner_stage_is_not_counted_twice(monkeypatch):
    ticks = count()
    monkeypatch.setattr(meter.time, "perf_counter", lambda: next(ticks))
    with Meter(["outer", "inner"]) as measured, measured.stage("outer"), measured.stage("inner"):
        pass
    assert measured.seconds == {"outer": 2, "inner": 1, "total": 6}


@pytest.mark.parametrize("segments", [1, 4, 12])
def test_the_backward_pass_frees_what_the_clusterer_kept(segments):
    cuda = FakeCuda()
    with Meter(["cluster", "backward"], cuda) as measured:
        for _ in range(segments):
            with measured.stage("cluster"):
                cuda.change(7, -3)
            with measured.stage("backward"):
                cuda.change(-4)
    assert measured.memory.gpu_clusterer_mb == 7


def test_tensors_count_while_they_live_and_views_do_not():
    network = Trainable()
    network.weight = torch.nn.Parameter(torch.zeros(MEGABYTE // 4))
    with TensorCounter(network) as counter:
        for _ in range(3):
            kept = torch.zeros(2, MEGABYTE // 4)
            views = [kept[0], kept.T]
            del kept, views
    assert counter.peak_mb == 3


def test_what_autograd_keeps_is_counted():
    network = Trainable()
    network.weight = states = torch.nn.Parameter(torch.zeros(MEGABYTE // 4))
    with TensorCounter(network) as counter:
        for _ in range(5):
            states = states.sin()
    assert counter.peak_mb == 6
