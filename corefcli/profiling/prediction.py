"""The profile of resolving one document."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.resolver import Resolution
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.stages import Plan, begin, revise
from corefcli.profiling.meter import MEGABYTE, Meter, allocator_of
from corefcli.profiling.report import DocumentProfile, Sample, cache_work
from corefcli.resolving import Progress, Resolver


def profile_prediction(
    resolver: Resolver,
    name: str,
    document: SpooledDocument,
    plan: Plan,
    advance: Callable[[int], object],
    counts_tensors: bool = False,
) -> tuple[DocumentProfile, list[Sample]]:
    """Mentions and entities are counted as `predict` would write them. There is a sample for each passage.

    Tensors are counted in a pass of their own, which also warms the device up for the timed one.
    """
    tensor_mb = None
    if counts_tensors:
        from corefcli.profiling.tensors import TensorCounter

        with TensorCounter(resolver.network) as counter:
            deque(begin(document, plan._replace(resolve=resolver.resolve)).decisions, maxlen=0)
        tensor_mb = counter.peak_mb
    samples: list[Sample] = []
    caches: list[EntityCache] = []

    def sample(words: int) -> None:
        done = words + (samples[-1].words if samples else 0)
        members = [len(entity.members) for cache in caches for entity in cache.entities]
        samples.append(Sample(done, meter.process_bytes() / MEGABYTE, len(members), sum(members)))
        advance(words)

    with Meter(resolver.stages, allocator_of(resolver.device)) as meter:
        task = begin(
            document, plan._replace(resolve=lambda text: resolver.resolve(text, Progress(meter.stage, sample)))
        )
        caches += [task.decisions.clustering.cache] if isinstance(task.decisions, Resolution) else []
        with revise(task) as (_, entities, _):
            written = [entity.size for entity in entities.values()]
    profile = DocumentProfile(
        name=name,
        words=samples[-1].words if samples else 0,
        mentions=sum(written),
        entities=len(written),
        seconds=meter.seconds,
        memory=replace(meter.memory, tensor_mb=tensor_mb),
        **cache_work(caches),
    )
    return profile, samples
