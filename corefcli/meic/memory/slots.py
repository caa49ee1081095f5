"""The tables in which each kept mention has a row, its slot. A later mention reuses the slot of one that is let go."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from corefcli.meic.memory.entity import CachedEntity, Member
from corefcli.meic.memory.traits import Traits


class Slots:
    def __init__(self, new_table: Callable[[int, Any], Any]) -> None:
        """`new_table` makes room for so many vectors like the given ones, wherever the engine keeps them."""
        self._new_table = new_table
        self._free: list[int] = []
        self.owners: list[CachedEntity | None] = []  # None until the mention has been placed
        self.common: Counter[str] = Counter()  # the texts of the members that are no proper names
        self.traits = np.zeros((0, len(Traits._fields)), np.int64)
        self.vectors: Any = None
        self.sketches = np.empty(0)

    def take(self, vectors: Any, sketches: np.ndarray | None) -> list[int]:
        """A slot for each of these mentions."""
        while len(self._free) < len(vectors):
            self._grow(vectors, sketches)
        slots = [self._free.pop() for _ in range(len(vectors))]
        self.vectors[slots] = vectors
        if sketches is not None:
            self.sketches[slots] = sketches
        return slots

    def assign(self, member: Member, entity: CachedEntity) -> None:
        self.owners[member.slot] = entity
        if not member.proper:
            self.common[member.text] += 1

    def release(self, member: Member) -> None:
        if not member.proper:
            self.common[member.text] -= 1
            if not self.common[member.text]:
                del self.common[member.text]
        self.owners[member.slot] = None
        self._free.append(member.slot)

    def _grow(self, vectors: Any, sketches: np.ndarray | None) -> None:
        old = len(self.traits)
        added = max(256, old // 2)
        table = self._new_table(old + added, vectors)
        if old:
            table[:old] = self.vectors
        self.vectors = table
        self.traits = np.pad(self.traits, ((0, added), (0, 0)))
        if sketches is not None:
            self.sketches = np.pad(self.sketches if old else sketches[:0], ((0, added), (0, 0)))
        self.owners += [None] * added
        self._free.extend(reversed(range(old, old + added)))
