"""The cache's whole history over a training document. It follows the gold links, so it needs no tensors."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corefcli.meic.cache import EntityCache
from corefcli.meic.entity import CachedEntity, Member
from corefcli.meic.pairs import PairBuilder, Pairs

CHUNK_PAIRS = 4096


class Chunk(NamedTuple):
    """Consecutive mentions, each with every entity that the cache held for it."""

    pairs: Pairs
    correct: np.ndarray  # (rows,) whether the row's entity is its mention's own
    owners: list[int]  # the entity that each mention then joined or opened


def replay(
    members: Sequence[Member],
    traits: np.ndarray,
    labels: Sequence[Hashable],
    cache: EntityCache,
    chunk_pairs: int = CHUNK_PAIRS,
    latest_only: bool = False,
) -> Iterator[Chunk]:
    """`labels` names each mention's gold entity. A mention whose entity has been evicted opens a new one."""
    remaining = Counter(labels)
    latest: dict[Hashable, CachedEntity] = {}
    builder = PairBuilder(latest_only)
    correct: list[bool] = []
    owners: list[int] = []
    for member, label in zip(members, labels, strict=True):
        own = latest.get(label)
        builder.add(member.slot, cache.entities)
        correct += [entity is own for entity in cache.entities]
        latest[label] = cache.add(member, own if own in cache.entities else None)
        owners.append(latest[label].id)
        remaining[label] -= 1
        latest[label].remaining = remaining[label]
        if builder.pair_count >= chunk_pairs:
            yield Chunk(builder.build(traits), np.array(correct), owners)
            builder, correct, owners = PairBuilder(latest_only), [], []
    if correct:
        yield Chunk(builder.build(traits), np.array(correct), owners)
