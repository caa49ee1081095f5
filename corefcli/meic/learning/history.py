"""The cache's whole history over a training document. It follows the gold links, so it needs no tensors."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from corefcli.config import ModelConfig
from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.memory.entity import Member
from corefcli.meic.memory.pairs import PairBuilder, Pairs

BATCH_PAIRS = 4096


class PairBatch(NamedTuple):
    """Consecutive mentions, each with every entity that the cache held for it."""

    pairs: Pairs
    correct: np.ndarray  # (rows,) whether the row's entity is its mention's own
    owners: list[int]  # the entity that each mention then joined or opened


def replay(
    members: Sequence[Member],
    traits: np.ndarray,
    labels: Sequence[Hashable],
    cache: EntityCache,
    config: ModelConfig,
    batch_pairs: int = BATCH_PAIRS,
) -> Iterator[PairBatch]:
    """`labels` names each mention's gold entity. A mention whose entity is no candidate opens a new one."""
    remaining = Counter(labels)
    label_of: dict[int, Hashable] = {}
    builder = PairBuilder(config)
    correct: list[bool] = []
    owners: list[int] = []
    for member, label in zip(members, labels, strict=True):
        candidates = cache.candidates(member)
        # Recall can offer two parts of one gold entity. The later part is the answer, and the other is not shown.
        own = max(
            (each for each in candidates if label_of[each.id] == label), key=attrgetter("last_step"), default=None
        )
        candidates = [each for each in candidates if each is own or label_of[each.id] != label]
        builder.add(member.slot, candidates)
        correct += [each is own for each in candidates]
        entity = cache.add(member, own)
        label_of[entity.id] = label
        owners.append(entity.id)
        remaining[label] -= 1
        entity.remaining = remaining[label]
        if builder.pair_count >= batch_pairs:
            yield PairBatch(builder.build(traits), np.array(correct), owners)
            builder, correct, owners = PairBuilder(config), [], []
    if correct:
        yield PairBatch(builder.build(traits), np.array(correct), owners)
