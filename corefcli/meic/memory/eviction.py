"""Which entity leaves a full cache: the Statistics-Aware Eviction Strategy (SAES), and the paper's baselines.

A policy gives the worth of keeping each cached entity at a step. The cache evicts the least worth, and of equals the
least recently used.
"""

import heapq
from collections.abc import Callable, Sequence

from corefcli.config import Eviction, TrainEviction
from corefcli.meic.memory.entity import CachedEntity

DELTA = 1e-5

EvictionPolicy = Callable[[Sequence[CachedEntity], int], list[float]]


def _recency(entity: CachedEntity, step: int) -> float:
    lru = step - entity.last_step - 1  # 0 for the entity that took the previous mention
    return 1 + 1 / (lru + DELTA)


def saes_training(entities: Sequence[CachedEntity], step: int) -> list[float]:
    """Equation 4."""
    return [entity.remaining * _recency(entity, step) for entity in entities]


def saes_inference(entities: Sequence[CachedEntity], step: int) -> list[float]:
    """Equation 5. A recalled entity counts from its return, or its long absence would evict it again at once."""
    return [entity.mentions_since_entry / (step - entity.entry_step) * _recency(entity, step) for entity in entities]


def least_recently_used(entities: Sequence[CachedEntity], step: int) -> list[float]:
    return [0.0] * len(entities)


def dual_cache(entities: Sequence[CachedEntity], step: int) -> list[float]:
    """Guo et al. (2023): the half with most mentions is protected, and of equals the more recently used."""
    protected = set(heapq.nlargest(len(entities) // 2, entities, key=lambda e: (e.mention_count, e.last_step)))
    return [float(entity in protected) for entity in entities]


# None is an unbounded cache.
AT_PREDICTION: dict[Eviction, EvictionPolicy | None] = {
    Eviction.SAES: saes_inference,
    Eviction.LRU: least_recently_used,
    Eviction.DUAL: dual_cache,
    Eviction.NONE: None,
}
IN_TRAINING: dict[TrainEviction, EvictionPolicy | None] = {
    **{TrainEviction(name): policy for name, policy in AT_PREDICTION.items()},
    TrainEviction.SAES: saes_training,
    TrainEviction.SAES_INFERENCE: saes_inference,
}
