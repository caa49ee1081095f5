"""The clusterer's input without padding: one row for each (mention, entity), one pair for each member of a row.

The pair features are an addition to the paper. Stored models depend on their exact definition.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from corefcli.config import Classifier, ModelConfig
from corefcli.document import Pronoun
from corefcli.meic.dialogue import Role
from corefcli.meic.entity import GENDERS, CachedEntity
from corefcli.meic.traits import NAME, Traits


class Pairs(NamedTuple):
    row_mention: np.ndarray  # (rows,) the slot of the mention to be placed
    pair_row: np.ndarray  # (pairs,) ascending
    pair_member: np.ndarray  # (pairs,) slots
    features: np.ndarray  # (pairs, features) rows of three embedding tables: general, dialogue and context features


_EDGES = (1, 2, 3, 4, 5, 7, 10, 16, 32, 64, 128)
_BUCKET = np.searchsorted(_EDGES, np.arange(_EDGES[-1] + 1), side="right")
_BUCKETS = len(_EDGES) + 1
_KINDS = NAME + 1
_PARTS = len(Role) + 2  # "I" and "you" in a quotation have parts of their own
_PART = np.repeat(np.arange(len(Role))[:, None], _KINDS, 1)  # by role and kind
_PART[Role.QUOTED :, [Pronoun.SPEAKER, Pronoun.ADDRESSEE]] = len(Role), len(Role) + 1
_GENERAL_SIZES = (_BUCKETS, _BUCKETS, _BUCKETS + 1, _BUCKETS, _BUCKETS, 4 * 3, 2 * 4, 4 * 5, 3)
_DIALOGUE_SIZES = (_KINDS * _KINDS, _PARTS * _PARTS * 5)
_PERSONS = 7  # any other mention, I, you, we, a name, the speaker's own name, a quotation
_PERSON = np.zeros(_KINDS, np.int64)  # by kind
_PERSON[[Pronoun.SPEAKER, Pronoun.ADDRESSEE, Pronoun.SPEAKERS, NAME]] = 1, 2, 3, 4
_PARAGRAPHS = 7  # unknown, then distances from 0
_CONTEXT_SIZES = (
    GENDERS * _KINDS,
    _PARAGRAPHS * _PARTS * _PARTS,
    4 * 2 * _PERSONS * _PERSONS,
    4 * _PERSONS * _PERSONS,
    4 * _PARTS * 5,
    _PARAGRAPHS * 3 * 2,
)
_TABLES = (_GENERAL_SIZES, _DIALOGUE_SIZES, _CONTEXT_SIZES)
_OFFSETS = np.concatenate([np.cumsum((0, *sizes[:-1])) for sizes in _TABLES])
GENERAL_COUNT, DIALOGUE_END, FEATURE_COUNT = map(int, np.cumsum([len(sizes) for sizes in _TABLES]))
GENERAL_VALUES, DIALOGUE_VALUES, CONTEXT_VALUES = map(sum, _TABLES)
DISTANCE_AND_SIZE = (0, 4)  # the columns of the distance in mentions, and of the entity's number of mentions


def _bucket(values: np.ndarray) -> np.ndarray:
    return _BUCKET.take(values, mode="clip")


class PairBuilder:
    """Collects what the cache offers to one mention, or to many."""

    def __init__(self, config: ModelConfig) -> None:
        self._offered = slice(-1 if config.classifier is Classifier.LINEAR else 0, None)
        self._with_context = config.context_features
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

    def build(self, traits: np.ndarray) -> Pairs:
        """`traits` has one row of `Traits` for each slot."""
        row_mention, sizes, counts, pair_member = (
            np.array(values, np.int64) for values in (self._mentions, self._sizes, self._counts, self._members)
        )
        pair_row = np.repeat(np.arange(len(sizes)), sizes)
        later_members = np.cumsum(sizes)[pair_row] - np.arange(len(pair_row)) - 1
        new, old = (Traits(*traits.take(slots, 0).T.copy()) for slots in (row_mention[pair_row], pair_member))
        columns = _features(new, old, later_members, counts[pair_row])
        if self._with_context:
            columns += _context_features(new, old, np.array(self._genders, np.int64)[pair_row])
        features = np.add(np.array(columns).T, _OFFSETS[: len(columns)], order="C")
        return Pairs(row_mention, pair_row, pair_member, features)


def _features(new: Any, old: Any, later_members: np.ndarray, entity_size: np.ndarray) -> list[np.ndarray]:
    """`new` and `old` are `Traits` of arrays, with one element for each pair."""
    kinds = 2 * new.pronoun + old.pronoun
    common = new.words & old.words
    common_capitalised = new.capitalised & old.capitalised
    contained = (common == new.words) | (common == old.words)
    shared_name = _has_word(common_capitalised)
    same_names = shared_name & ((common_capitalised == new.capitalised) | (common_capitalised == old.capitalised))
    gap = np.maximum(new.start - old.end, old.start - new.end)
    turns = np.minimum(np.maximum(new.turn - old.turn, 0), 4)
    return [
        _bucket(new.step - old.step - 1),
        _bucket(new.sentence - old.sentence),
        np.where(gap < 0, _BUCKETS, _bucket(gap)),  # nested, or the words between
        _bucket(later_members),
        _bucket(entity_size - 1),
        3 * kinds + (new.last_word == old.last_word) + (new.text == old.text),
        4 * contained + np.where((new.capitalised == 0) | (old.capitalised == 0), 0, 1 + shared_name + same_names),
        5 * (2 * new.quoted + old.quoted) + turns,
        ((new.speaker != 0) & (old.speaker != 0)) * (1 + (new.speaker == old.speaker)),
        _KINDS * new.kind + old.kind,
        5 * (_PARTS * _PART[new.role, new.kind] + _PART[old.role, old.kind]) + turns,
    ]


def _context_features(new: Any, old: Any, entity_gender: np.ndarray) -> list[np.ndarray]:
    """Gender, paragraphs, speakers, quotations and shared words."""
    new_part, old_part = _PART[new.role, new.kind], _PART[old.role, old.kind]
    persons = _PERSONS * _person(new) + _person(old)
    paragraphs = (new.paragraph > 0) * (1 + np.clip(new.paragraph - old.paragraph, 0, _PARAGRAPHS - 2))
    # No speakers, the same one, the one who spoke just before, or another.
    speakers = ((new.speaker != 0) & (old.speaker != 0)) * np.where(
        new.speaker == old.speaker, 1, 2 + (new.speech - old.speech > 1)
    )
    names_speaker = 2 * _has_word(new.capitalised & old.speaker_words) + _has_word(old.capitalised & new.speaker_words)
    common = new.stems & old.stems
    shared_stems = _has_word(common) * (1 + ((common == new.stems) | (common == old.stems)))
    return [
        _KINDS * entity_gender + new.kind,
        _PARTS * (_PARTS * paragraphs + new_part) + old_part,
        _PERSONS * _PERSONS * (2 * speakers + (new.quoted | old.quoted)) + persons,
        _PERSONS * _PERSONS * names_speaker + persons,
        5 * (_PARTS * (2 * new.quotation + old.quotation) + old_part) + np.clip(new.turn - old.turn, 0, 4),
        2 * (3 * paragraphs + shared_stems) + ((new.head == old.head) & (new.pronoun == 0)),
    ]


def _person(mention: Any) -> np.ndarray:
    is_own_name = (mention.kind == NAME) & _has_word(mention.capitalised & mention.speaker_words)
    return np.where(mention.quotation, _PERSONS - 1, _PERSON[mention.kind] + is_own_name)


def _has_word(bits: np.ndarray) -> np.ndarray:
    """A word sets two bits, so a single common bit is an accident."""
    return (bits & (bits - 1)) != 0
