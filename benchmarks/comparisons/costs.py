"""Table 3: the memory and time of clustering alone."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from itertools import accumulate, islice

import torch

from benchmarks.comparisons.runs import Bench
from corefcli.profiling.meter import MEGABYTE
from corefcli.training.loop.trainer import Trainer

DOCUMENTS = 3


def peak_tensor_mb(work: Callable[[], object]) -> float:
    """The most that PyTorch had allocated at once during `work`, which is what a GPU's counter reports."""
    with torch.profiler.profile(profile_memory=True) as profile:
        work()
    events = [event for event in profile.profiler.kineto_results.events() if event.name() == "[memory]"]
    changes = (event.nbytes() for event in sorted(events, key=lambda event: event.start_ns()))
    return max(accumulate(changes, initial=0)) / MEGABYTE


def measure(bench: Bench, trainer: Trainer, eviction: str) -> list[float]:
    """Peak MB in training and at prediction, over the first documents, and seconds for a dev document."""
    network = trainer.network
    training = peak_tensor_mb(lambda: [trainer.learn(each, nullcontext) for each in bench.examples[:DOCUMENTS]])
    predicting = peak_tensor_mb(lambda: list(islice(bench.predict(network, eviction), DOCUMENTS)))
    began = time.perf_counter()
    list(bench.predict(network, eviction))
    return [training, predicting, (time.perf_counter() - began) / len(bench.dev)]
