"""The profile of resolving one document."""

from collections import Counter
from collections.abc import Callable

from corefcli.document import Text
from corefcli.meic.cache import EntityCache
from corefcli.meic.resolver import Resolution
from corefcli.profiling.meter import MEGABYTE, Meter, cuda_for
from corefcli.profiling.report import DocumentProfile, Sample, cache_work
from corefcli.resolving import Resolver, Watch


def profile_prediction(
    resolver: Resolver, name: str, text: Text, advance: Callable[[int], object]
) -> tuple[DocumentProfile, list[Sample]]:
    """Mentions and entities are counted as `predict` would write them. There is a sample for each passage."""
    samples: list[Sample] = []
    sizes: Counter[int] = Counter()
    caches: list[EntityCache] = []

    def sample(words: int) -> None:
        done = words + (samples[-1].words if samples else 0)
        members = [len(entity.members) for cache in caches for entity in cache.entities]
        samples.append(Sample(done, meter.process_bytes() / MEGABYTE, len(members), sum(members)))
        advance(words)

    with Meter(resolver.stages, cuda_for(resolver.device)) as meter:
        for links in resolver.resolve([text], watch=Watch(meter.stage, sample)):
            if isinstance(links, Resolution):
                caches.append(links.linker.cache)
            sizes.update(link.entity for link in links)
    written = [size for size in sizes.values() if size > 1 or text.singletons]
    profile = DocumentProfile(
        name=name,
        words=samples[-1].words if samples else 0,
        mentions=sum(written),
        entities=len(written),
        seconds=meter.seconds,
        memory=meter.memory,
        **cache_work(caches),
    )
    return profile, samples
