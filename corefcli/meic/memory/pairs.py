"""The clusterer's input without padding: one row for each (mention, entity), one pair for each member of a row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corefcli.config import Classifier, ModelConfig
from corefcli.meic.memory.block import PairBlock
from corefcli.meic.memory.entity import CachedEntity
from corefcli.meic.memory.features import FEATURE_COUNT, PairFacts, feature_column
from corefcli.meic.memory.traits import Traits


class Pairs(NamedTuple):
    row_mention: np.ndarray  # (rows,) the slot of the mention to be placed
    pair_row: np.ndarray  # (pairs,) ascending
    pair_member: np.ndarray  # (pairs,) slots
    features: np.ndarray  # (pairs, features) from `feature_column`

    def only(self, rows: np.ndarray) -> "Pairs":
        """`rows` is a mask."""
        pairs = rows[self.pair_row]
        pair_row = (np.cumsum(rows) - 1)[self.pair_row[pairs]]
        return Pairs(self.row_mention[rows], pair_row, self.pair_member[pairs], self.features[pairs])


class PairBuilder:
    """Collects what the cache offers to one mention, or to many."""

    def __init__(self, config: ModelConfig) -> None:
        self._offered = slice(-1 if config.classifier is Classifier.LINEAR else 0, None)
        self._genders: list[int] = []
        self._mentions: list[int] = []
        self._sizes: list[int] = []
        self._counts: list[int] = []
        self._members: list[int] = []

    @property
    def pair_count(self) -> int:
        return len(self._members)

    def add(self, slot: int, entities: Sequence[CachedEntity]) -> None:
        self._mentions += [slot] * len(entities)
        offered = [entity.members[self._offered] for entity in entities]
        self._sizes += map(len, offered)
        self._counts += [entity.mention_count for entity in entities]
        self._genders += [entity.gender for entity in entities]
        self._members += [member.slot for members in offered for member in members]

    def build(self, traits: np.ndarray | PairBlock) -> Pairs:
        """`traits` has one row of `Traits` for each slot. For a single mention, it may be a block with its pairs."""
        row_mention, sizes, counts, genders, pair_member = (
            np.array(values, np.int64)
            for values in (self._mentions, self._sizes, self._counts, self._genders, self._members)
        )
        pair_row = np.arange(len(sizes)).repeat(sizes)
        later_members = sizes.cumsum().repeat(sizes) - np.arange(1, len(pair_row) + 1)
        facts = PairFacts(None, None, later_members, counts.repeat(sizes), genders.repeat(sizes))
        if isinstance(traits, PairBlock):
            return Pairs(row_mention, pair_row, pair_member, traits.rows(self._mentions[0], pair_member, facts))
        facts.new, facts.old = (Traits(*traits.take(own, 0).T.copy()) for own in (row_mention[pair_row], pair_member))
        columns = [feature_column(column, facts) for column in range(FEATURE_COUNT)]
        return Pairs(row_mention, pair_row, pair_member, np.array(columns, np.int64).T.copy())
