from itertools import count

from corefcli.profiling import meter
from corefcli.profiling.meter import MEGABYTE, Meter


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
