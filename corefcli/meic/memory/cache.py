"""The cache of at most τ1 entities of at most τ2 mentions. Training and prediction share it. A step is one mention."""

import random
from collections.abc import Callable
from heapq import nsmallest

from corefcli.meic.memory.archive import KEPT_MENTIONS, Archive
from corefcli.meic.memory.condense import Condenser, condense
from corefcli.meic.memory.entity import CachedEntity, Member
from corefcli.meic.memory.eviction import EvictionPolicy
from corefcli.meic.memory.identity import count_name

RECALLED_CANDIDATES = 3


class EntityCache:
    """One document's entities. With no `policy`, none is evicted. `release` is told of each member that is let go."""

    def __init__(
        self,
        max_entities: int,
        max_mentions: int,
        policy: EvictionPolicy | None,
        archive: Archive | None = None,
        release: Callable[[Member], None] = lambda member: None,
        condenser: Condenser = condense,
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
        self._condenser = condenser
        self._rng = random.Random(0)  # afresh for each document, so that its neighbours do not matter

    def candidates(self, member: Member) -> list[CachedEntity]:
        """The entities that the next mention may join, never more than τ1.

        Archived entities of its name take the places of those that are nearest to eviction.
        """
        recalled = self.recallable(member)
        hidden = self._displaced_by(len(recalled))
        return ([entity for entity in self.entities if entity not in hidden] if hidden else self.entities) + recalled

    def recallable(self, member: Member) -> list[CachedEntity]:
        limit = min(RECALLED_CANDIDATES, (self.max_entities + 1) // 2)
        return self._archive.look_up(member, limit) if self._archive else []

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
        entity.latest_before = (entity.members or [member])[-1].slot
        entity.members.append(member)
        if member.proper:
            count_name(entity.proper_names, member.text)
        if member.gender:
            entity.genders[member.gender] += 1
            if entity.genders[member.gender] > entity.genders[entity.gender]:
                entity.gender = member.gender
        entity.mention_count += 1
        entity.mentions_since_entry += 1
        entity.last_step = self.step
        if len(entity.members) > self.max_mentions:
            self._condense(entity, self.max_mentions)
            self.condensations += 1
        self.step += 1
        return entity

    def _displaced_by(self, newcomers: int) -> list[CachedEntity]:
        surplus = len(self.entities) + newcomers - self.max_entities
        if surplus <= 0 or self._policy is None:
            return []
        # Equation 4 is 0 for every finished entity, so least recent use has to break ties by itself.
        ranked = zip(self._policy(self.entities, self.step), self.entities, strict=True)
        return [entity for _, entity in nsmallest(surplus, ranked, key=lambda item: (item[0], item[1].last_step))]

    def _admit(self, entity: CachedEntity) -> None:
        for victim in self._displaced_by(1):
            self._evict(victim)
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
        kept = self._condenser(entity.members, limit, self._rng)
        slots = {member.slot for member in kept}
        for member in entity.members:
            if member.slot not in slots:
                self._release(member)
        entity.members = kept
