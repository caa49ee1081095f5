"""The paper's incremental clustering: each mention joins the best entity in the cache, or opens a new one."""

from collections.abc import Callable
from math import exp

from corefcli.config import Loss
from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.memory.entity import CachedEntity, Member

# From the cache's entities to those of them that count for a mention, and a logit for each (equations 1-3).
Weigh = Callable[[list[CachedEntity]], tuple[list[CachedEntity], list[float]]]


def place(
    member: Member, cache: EntityCache, weigh: Weigh, loss: Loss, threshold: float | None
) -> tuple[CachedEntity, float]:
    """One step. Gives the mention's entity and the probability of that choice. The cache evicts and condenses."""
    candidates, logits = weigh(cache.candidates(member))
    if not candidates:
        return cache.add(member, None), 1.0
    best = max(logits)
    top = max(best, 0.0)  # a new entity has the logit 0
    total = exp(-top) + sum([exp(logit - top) for logit in (logits if loss is Loss.SOFTMAX else [best])])
    probability = exp(best - top) / total
    if best > 0 if threshold is None else probability > threshold:
        return cache.add(member, candidates[logits.index(best)]), probability
    return cache.add(member, None), exp(-top) / total
