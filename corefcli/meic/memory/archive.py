"""Evicted entities, kept so that a name can bring them back. An addition to the paper."""

from bisect import bisect_left, insort
from collections.abc import Iterable

from corefcli.meic.memory.entity import CachedEntity, Member

CAPACITY = 4096  # mentions
KEPT_MENTIONS = 8  # of one entity
_NAMES = 64  # of one entity
_STEPS_PER_MENTION = 500  # how much longer an entity stays for each mention that it has had


class Archive:
    def __init__(self, capacity: int = CAPACITY) -> None:
        self._capacity = capacity
        self._size = 0
        self._by_name: dict[str, list[CachedEntity]] = {}
        self._stored: dict[int, tuple[CachedEntity, list[str]]] = {}
        self._queue: list[tuple[int, int]] = []  # sorted by when each should go

    def __contains__(self, entity: CachedEntity) -> bool:
        return entity.id in self._stored

    def store(self, entity: CachedEntity, names: Iterable[str]) -> list[CachedEntity]:
        """Take an entity in, and give those that are dropped for good."""
        keys = list(dict.fromkeys(names))[:_NAMES]
        if not keys:
            return [entity]
        self._stored[entity.id] = entity, keys
        for key in keys:
            self._by_name.setdefault(key, []).append(entity)
        insort(self._queue, _place(entity))
        self._size += len(entity.members)
        dropped = []
        while self._size > self._capacity:
            dropped.append(self._stored[self._queue[0][1]][0])
            self.remove(dropped[-1])
        return dropped

    def remove(self, entity: CachedEntity) -> None:
        for key in self._stored.pop(entity.id)[1]:
            self._by_name[key].remove(entity)
            if not self._by_name[key]:
                del self._by_name[key]
        del self._queue[bisect_left(self._queue, _place(entity))]
        self._size -= len(entity.members)

    def look_up(self, member: Member, limit: int) -> list[CachedEntity]:
        """Those with the mention's very words first, and among them those that would stay longest."""
        found: dict[CachedEntity, None] = {}
        for name in member.names:
            found.update(dict.fromkeys(sorted(self._by_name.get(name, ()), key=_place, reverse=True)[:limit]))
        return list(found)[:limit]


def _place(entity: CachedEntity) -> tuple[int, int]:
    return entity.last_step + _STEPS_PER_MENTION * entity.mention_count, entity.id
