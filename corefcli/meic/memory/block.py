"""What is known of the next mentions' pairs before any of them is linked.

NumPy takes hardly longer over a table than over a row, so this is far cheaper than going mention by mention.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from corefcli.meic.memory.entity import CachedEntity
from corefcli.meic.memory.features import FEATURE_COUNT, OF_ENTITY, OF_PAIR, SHIFTS, PairFacts, feature_column
from corefcli.meic.memory.traits import Traits

_MOST_MENTIONS, _MOST_PAIRS = 32, 2**15
_LIKELY = 96  # members, among which the best entities mostly are


def block_length(members: int) -> int:
    """How many mentions to take at once. The tables should stay in the processor's cache."""
    return max(1, min(_MOST_MENTIONS, _MOST_PAIRS // max(members, 1)))


class PairBlock:
    """Each of `mentions` against each of `members`. Both are slots, which are rows of `traits`."""

    def __init__(self, traits: np.ndarray, mentions: Sequence[int], members: Sequence[int]) -> None:
        self._mentions, self._members = np.array(mentions), np.array(members)
        self._row = {slot: row for row, slot in enumerate(mentions)}
        self._column = np.full(len(traits), -1)
        self._column[self._members] = np.arange(len(members))
        self._new = traits.take(self._mentions, 0)
        facts = PairFacts(Traits(*self._new.T[:, :, None]), Traits(*traits.take(self._members, 0).T.copy()))
        self._values = np.zeros((FEATURE_COUNT, len(mentions), len(members)), np.int16)
        for column in OF_PAIR:
            self._values[column] = feature_column(column, facts)
        self._scores = self._ranked = np.empty(0)

    def has(self, mention: int, members: Sequence[int]) -> bool:
        return mention in self._row and all(self._column[slot] >= 0 for slot in members)

    def rows(self, mention: int, members: np.ndarray, facts: PairFacts) -> np.ndarray:
        """(pairs, features). `facts` has those of the members' entities."""
        row = self._row[mention]
        rows = self._values[:, row].take(self._column.take(members), 1).T.astype(np.int64, order="C")
        facts.new = Traits(*self._new[row].tolist())
        for column in OF_ENTITY:
            rows[:, column] = feature_column(column, facts)
        return rows

    def rank(self, sketches: np.ndarray, feature_scores: np.ndarray) -> None:
        """Score each pair as `Shortlist` does."""
        half = sketches.shape[1] // 2
        # A matrix product would wake the threads of NumPy's BLAS, which then spin on the encoder's cores.
        scores = np.einsum("md,nd->mn", sketches[self._mentions, :half], sketches[self._members, half:])
        for column in OF_PAIR:
            scores += feature_scores[SHIFTS[column] :].take(self._values[column])
        self._scores, self._ranked = scores, self._members.take(np.argsort(-scores, 1))

    def shortlist(
        self, mention: int, candidates: Sequence[CachedEntity], owners: Sequence[CachedEntity | None], size: int
    ) -> tuple[list[CachedEntity], list[float]]:
        """The `size` candidates with the best members, and those members' scores. `owners` has each slot's entity."""
        row = self._row[mention]
        left: set[CachedEntity | None] = set(candidates)
        slots, size, ranked = [], min(size, len(candidates)), self._ranked[row]
        for slot in chain.from_iterable(part.tolist() for part in (ranked[:_LIKELY], ranked[_LIKELY:]) if size):
            if owners[slot] in left:
                left.remove(owners[slot])
                slots.append(slot)
                if len(slots) == size:
                    break
        scores = self._scores[row].take(self._column.take(slots)).tolist() if slots else []
        return [entity for slot in slots if (entity := owners[slot])], scores
