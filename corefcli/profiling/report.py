"""What a profile holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from corefcli.meic.memory.cache import EntityCache
from corefcli.profiling.meter import Memory


@dataclass(frozen=True)
class DocumentProfile:
    name: str
    tau1: int | None  # None for CorefGen, which has no cache
    tau2: int | None
    words: int
    mentions: int
    entities: int
    evictions: int
    condensations: int
    recalls: int
    seconds: dict[str, float]  # by stage, and "total"
    memory: Memory


def cache_work(caches: Sequence[EntityCache]) -> dict[str, Any]:
    """Those fields of a `DocumentProfile`."""
    counts = {name: sum(getattr(cache, name) for cache in caches) for name in ("evictions", "condensations", "recalls")}
    limits = (caches[0].max_entities, caches[0].max_mentions) if caches else (None, None)
    return {"tau1": limits[0], "tau2": limits[1], **counts}


class Sample(NamedTuple):
    """The state after some words of a document."""

    words: int
    process_mb: float
    cached_entities: int
    cached_mentions: int


@dataclass(frozen=True)
class Setting:
    """The means over all documents at one τ1 and τ2, like a row of the paper's Table 3."""

    tau1: int | None
    tau2: int | None
    evictions: float
    condensations: float
    seconds: dict[str, float]
    memory: Memory


def summarise(profiles: Sequence[DocumentProfile]) -> list[Setting]:
    groups: dict[tuple[int | None, int | None], list[DocumentProfile]] = {}
    for profile in profiles:
        groups.setdefault((profile.tau1, profile.tau2), []).append(profile)
    return [
        Setting(
            *limits,
            fmean(profile.evictions for profile in group),
            fmean(profile.condensations for profile in group),
            {stage: fmean(profile.seconds[stage] for profile in group) for stage in group[0].seconds},
            Memory(
                **{
                    kind: fmean(getattr(profile.memory, kind) for profile in group)
                    for kind, size in vars(group[0].memory).items()
                    if size is not None
                }
            ),
        )
        for limits, group in groups.items()
    ]


def unreached_limits(settings: Sequence[Setting]) -> Iterator[str]:
    """Why a sweep is flat from some value on."""
    busy = [each.tau1 for each in settings if each.evictions]
    if idle := [each.tau1 for each in settings if each.tau1 and each.tau1 not in busy]:
        yield f"The text never outgrew τ1 = {min(idle)} entities, so a higher --tau1 costs no more."
    busy = [each.tau2 for each in settings if each.condensations]
    if idle := [each.tau2 for each in settings if each.tau2 and each.tau2 not in busy]:
        yield f"No entity outgrew τ2 = {min(idle)} mentions, so a higher --tau2 costs no more."
