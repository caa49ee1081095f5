"""The clusterer's input without padding: one row for each (mention, entity), one pair for each member of a row.

The pair features are an addition to the paper. Stored models depend on their exact definition.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from corefcli.document import is_proper_name
from corefcli.meic.entity import CachedEntity, Member
from corefcli.meic.passages import Word, text_hash


class Traits(NamedTuple):
    """What the pair features need to know of one mention."""

    step: int
    start: int
    end: int
    sentence: int
    text: int  # hashes
    last_word: int
    words: int  # a set of words, as bits
    capitalised: int  # the same, of the capitalised words
    pronoun: int
    quoted: int
    turn: int
    speaker: int


def describe(
    words: Sequence[Word], start: int, step: int, slot: int, pronouns: Collection[str]
) -> tuple[Member, Traits]:
    """The mention made of `words`, the first of which is at position `start`."""
    lowered = [word.text.lower() for word in words]
    text = " ".join(lowered)
    pronoun = text in pronouns
    all_bits = capital_bits = 0
    for word, form in zip(words, lowered, strict=True):
        code = text_hash(form)
        bits = 1 << code % 63 | 1 << code // 63 % 63
        all_bits |= bits
        if word.text[:1].isupper() and not pronoun:
            capital_bits |= bits
    first = words[0]
    traits = Traits(
        *(step, start, start + len(words), first.sentence),
        *(text_hash(text), text_hash(lowered[-1]), all_bits, capital_bits),
        *(pronoun, first.quoted, first.turn, first.speaker),
    )
    # "Mr. Darcy" also answers to "Darcy".
    names = () if pronoun else (text, lowered[-1]) if len(words) > 1 and words[-1].text.istitle() else (text,)
    proper = not pronoun and is_proper_name([word.text for word in words])
    return Member(slot, text, pronoun, names, proper), traits


class Pairs(NamedTuple):
    row_mention: np.ndarray  # (rows,) the slot of the mention to be placed
    pair_row: np.ndarray  # (pairs,) ascending
    pair_member: np.ndarray  # (pairs,) slots
    features: np.ndarray  # (pairs, features) rows of one embedding table


_EDGES = (1, 2, 3, 4, 5, 7, 10, 16, 32, 64, 128)
_BUCKET = np.searchsorted(_EDGES, np.arange(_EDGES[-1] + 1), side="right")
_BUCKETS = len(_EDGES) + 1
_FEATURE_SIZES = (_BUCKETS, _BUCKETS, _BUCKETS + 1, _BUCKETS, _BUCKETS, 4 * 3, 2 * 4, 4 * 5, 3)
_OFFSETS = np.cumsum((0, *_FEATURE_SIZES[:-1]))
FEATURE_COUNT = len(_FEATURE_SIZES)
FEATURE_VALUES = sum(_FEATURE_SIZES)


def _bucket(values: np.ndarray) -> np.ndarray:
    return _BUCKET.take(values, mode="clip")


class PairBuilder:
    """Collects what the cache offers to one mention, or to many."""

    def __init__(self) -> None:
        self._mentions: list[int] = []
        self._sizes: list[int] = []
        self._counts: list[int] = []
        self._members: list[int] = []

    @property
    def pair_count(self) -> int:
        return len(self._members)

    def add(self, slot: int, entities: Sequence[CachedEntity]) -> None:
        self._mentions += [slot] * len(entities)
        self._sizes += [len(entity.members) for entity in entities]
        self._counts += [entity.mention_count for entity in entities]
        self._members += [member.slot for entity in entities for member in entity.members]

    def build(self, traits: np.ndarray) -> Pairs:
        """`traits` has one row of `Traits` for each slot."""
        row_mention, sizes, counts, pair_member = (
            np.array(values, np.int64) for values in (self._mentions, self._sizes, self._counts, self._members)
        )
        pair_row = np.repeat(np.arange(len(sizes)), sizes)
        later_members = np.cumsum(sizes)[pair_row] - np.arange(len(pair_row)) - 1
        new, old = (Traits(*traits.take(slots, 0).T.copy()) for slots in (row_mention[pair_row], pair_member))
        features = np.add(np.array(_features(new, old, later_members, counts[pair_row])).T, _OFFSETS, order="C")
        return Pairs(row_mention, pair_row, pair_member, features)


def _features(new: Any, old: Any, later_members: np.ndarray, entity_size: np.ndarray) -> list[np.ndarray]:
    """`new` and `old` are `Traits` of arrays, with one element for each pair."""
    kinds = 2 * new.pronoun + old.pronoun
    common = new.words & old.words
    common_capitalised = new.capitalised & old.capitalised
    contained = (common == new.words) | (common == old.words)
    # A word sets two bits, so a single common bit is an accident.
    shared_name = (common_capitalised & (common_capitalised - 1)) != 0
    same_names = shared_name & ((common_capitalised == new.capitalised) | (common_capitalised == old.capitalised))
    return [
        _bucket(new.step - old.step - 1),
        _bucket(new.sentence - old.sentence),
        np.where(new.start < old.end, _BUCKETS, _bucket(new.start - old.end)),  # nested, or the words between
        _bucket(later_members),
        _bucket(entity_size - 1),
        3 * kinds + (new.last_word == old.last_word) + (new.text == old.text),
        4 * contained + np.where((new.capitalised == 0) | (old.capitalised == 0), 0, 1 + shared_name + same_names),
        5 * (2 * new.quoted + old.quoted) + np.minimum(new.turn - old.turn, 4),
        ((new.speaker != 0) & (old.speaker != 0)) * (1 + (new.speaker == old.speaker)),
    ]
