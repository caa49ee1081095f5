"""The profile of resolving one document."""

from collections import Counter
from collections.abc import Callable

from corefcli.config import LinkOptions
from corefcli.document import Text
from corefcli.meic.engine import Engine
from corefcli.meic.resolver import STAGES, Resolver
from corefcli.profiling.meter import MEGABYTE, Meter, cuda_for
from corefcli.profiling.report import DocumentProfile, Sample


def profile_prediction(
    engine: Engine, options: LinkOptions, name: str, text: Text, advance: Callable[[int], object]
) -> tuple[DocumentProfile, list[Sample]]:
    """Mentions and entities are counted as `predict` would write them. There is a sample for each passage."""
    samples: list[Sample] = []
    sizes: Counter[int] = Counter()

    def sample(words: int) -> None:
        done = words + (samples[-1].words if samples else 0)
        members = sum(len(entity.members) for entity in cache.entities)
        samples.append(Sample(done, meter.process_bytes() / MEGABYTE, len(cache.entities), members))
        advance(words)

    with Meter(STAGES, cuda_for(engine.device)) as meter:
        for resolution in Resolver(engine, options, meter.stage, sample).resolve([text]):
            cache = resolution.linker.cache
            sizes.update(link.entity for link in resolution)
    written = [size for size in sizes.values() if size > 1 or text.singletons]
    profile = DocumentProfile(
        name=name,
        tau1=cache.max_entities,
        tau2=cache.max_mentions,
        words=samples[-1].words if samples else 0,
        mentions=sum(written),
        entities=len(written),
        evictions=cache.evictions,
        condensations=cache.condensations,
        recalls=cache.recalls,
        seconds=meter.seconds,
        memory=meter.memory,
    )
    return profile, samples
