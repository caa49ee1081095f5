"""The cache of at most τ1 entities of at most τ2 mentions, and the Statistics-Aware Eviction Strategy (SAES).

Training and prediction share it. A step is one mention.
"""

import heapq
import random
from collections.abc import Callable

from corefcli.meic.archive import KEPT_MENTIONS, Archive
from corefcli.meic.condense import condense
from corefcli.meic.entity import CachedEntity, Member
from corefcli.meic.naming import count_name

DELTA = 1e-5
_RECALLED_CANDIDATES = 3

# The worth of keeping an entity at a step.
EvictionPolicy = Callable[[CachedEntity, int], float]


def _recency(entity: CachedEntity, step: int) -> float:
    lru = step - entity.last_step - 1  # 0 for the entity that took the previous mention
    return 1 + 1 / (lru + DELTA)


def saes_training(entity: CachedEntity, step: int) -> float:
    """Equation 4."""
    return entity.remaining * _recency(entity, step)


def saes_inference(entity: CachedEntity, step: int) -> float:
    """Equation 5. A recalled entity counts from its return, or its long absence would evict it again at once."""
    return entity.mentions_since_entry / (step - entity.entry_step) * _recency(entity, step)


class EntityCache:
    """One document's entities. `release` is told of each member that is let go for good."""

    def __init__(
        self,
        max_entities: int,
        max_mentions: int,
        policy: EvictionPolicy,
        archive: Archive | None = None,
        release: Callable[[Member], None] = lambda member: None,
    ) -> None:
        self.max_entities = max_entities
        self.max_mentions = max_mentions
        self.entities: list[CachedEntity] = []
        self.step = 0
        self.opened = 0
        self.evictions = 0
        self.condensations = 0
        self.recalls = 0
        self._policy = policy
        self._archive = archive
        self._release = release
        self._rng = random.Random(0)  # afresh for each document, so that its neighbours do not matter

    def candidates(self, member: Member) -> list[CachedEntity]:
        """The entities that the next mention may join, never more than τ1.

        Archived entities of its name take the places of those that are nearest to eviction.
        """
        limit = min(_RECALLED_CANDIDATES, (self.max_entities + 1) // 2)
        recalled = self._archive.look_up(member, limit) if self._archive else []
        surplus = len(self.entities) + len(recalled) - self.max_entities
        hidden = heapq.nsmallest(surplus, self.entities, key=self._worth) if surplus > 0 else []
        return [entity for entity in self.entities if entity not in hidden] + recalled

    def add(self, member: Member, entity: CachedEntity | None) -> CachedEntity:
        """Give the next mention to one of its candidates, or to a new entity."""
        if entity is None:
            entity = CachedEntity(self.opened)
            self.opened += 1
            self._admit(entity)
        elif self._archive and entity in self._archive:
            self._archive.remove(entity)
            self.recalls += 1
            self._admit(entity)
        entity.members.append(member)
        count_name(entity, member)
        entity.mention_count += 1
        entity.mentions_since_entry += 1
        entity.last_step = self.step
        if len(entity.members) > self.max_mentions:
            self._condense(entity, self.max_mentions)
            self.condensations += 1
        self.step += 1
        return entity

    def _worth(self, entity: CachedEntity) -> tuple[float, int]:
        # Equation 4 is 0 for every finished entity, so least recent use has to break ties by itself.
        return self._policy(entity, self.step), entity.last_step

    def _admit(self, entity: CachedEntity) -> None:
        if len(self.entities) == self.max_entities:
            self._evict(min(self.entities, key=self._worth))
        entity.entry_step, entity.mentions_since_entry = self.step, 0
        self.entities.append(entity)

    def _evict(self, victim: CachedEntity) -> None:
        self.entities.remove(victim)
        self.evictions += 1
        dropped = [victim]
        if self._archive:
            names = [*victim.proper_names, *(name for member in victim.members for name in member.names)]
            self._condense(victim, KEPT_MENTIONS)
            dropped = self._archive.store(victim, names)
        for entity in dropped:
            for member in entity.members:
                self._release(member)

    def _condense(self, entity: CachedEntity, limit: int) -> None:
        kept = condense(entity.members, limit, self._rng)
        slots = {member.slot for member in kept}
        for member in entity.members:
            if member.slot not in slots:
                self._release(member)
        entity.members = kept
