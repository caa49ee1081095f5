"""What the clusterer is told of each pair of a new mention and a member of a cached entity.

These features are an addition to the paper. Each has a few values, and each value a learnt vector. Stored models depend
on their exact definition and order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from corefcli.language import Pronoun
from corefcli.meic.memory.entity import GENDERS
from corefcli.meic.memory.traits import NAME
from corefcli.meic.text.dialogue import Role

_EDGES = (1, 2, 3, 4, 5, 7, 10, 16, 32, 64, 128)
_BUCKET = np.searchsorted(_EDGES, np.arange(_EDGES[-1] + 1), side="right").astype(np.int16)
_BUCKETS = len(_EDGES) + 1
_KINDS = NAME + 1
_TURNS = 5
_PARAGRAPHS = 7  # unknown, then distances from 0
_PARTS = len(Role) + 2  # in a dialogue; "I" and "you" in a quotation have parts of their own
_PART = np.repeat(np.arange(len(Role), dtype=np.int16)[:, None], _KINDS, 1)  # by role and kind
_PART[Role.QUOTED :, [Pronoun.SPEAKER, Pronoun.ADDRESSEE]] = len(Role), len(Role) + 1
_PERSONS = 7  # any other mention, I, you, we, a name, the speaker's own name, a quotation
_PERSON = np.zeros(_KINDS, np.int16)  # by kind
_PERSON[[Pronoun.SPEAKER, Pronoun.ADDRESSEE, Pronoun.SPEAKERS, NAME]] = 1, 2, 3, 4


@dataclass
class PairFacts:
    """Together, the arrays broadcast to one element for each pair. What several features need is computed once."""

    new: Any  # `Traits` of arrays
    old: Any
    later_members: Any = None  # of the entity, after this one
    entity_size: Any = None
    entity_gender: Any = None

    @cached_property
    def turns(self) -> np.ndarray:
        return _distance(self.new.turn, self.old.turn, _TURNS - 1)

    @cached_property
    def paragraphs(self) -> np.ndarray:
        return (self.new.paragraph > 0) * (1 + _distance(self.new.paragraph, self.old.paragraph, _PARAGRAPHS - 2))

    @cached_property
    def parts(self) -> np.ndarray:
        return _PARTS * _PART[self.new.role, self.new.kind] + _PART[self.old.role, self.old.kind]

    @cached_property
    def persons(self) -> np.ndarray:
        return _PERSONS * _person(self.new) + _person(self.old)

    @cached_property
    def speakers(self) -> np.ndarray:
        """There are none (0), or the same one, or the one who spoke just before, or another (3)."""
        new, old = self.new, self.old
        other = _number(new.speaker != old.speaker) << (new.speech - old.speech > 1)
        return ((new.speaker != 0) & (old.speaker != 0)) * (1 + other)


class Feature(NamedTuple):
    values: int
    compute: Callable[[PairFacts], np.ndarray]
    of_entity: bool = False  # whether it depends on the entity, and not on the member's own traits


def _number(values: np.ndarray) -> np.ndarray:
    """In 16 bits, in which NumPy goes through a table faster than in 64."""
    return values.astype(np.int16)


def _distance(new: np.ndarray, old: np.ndarray, most: int) -> np.ndarray:
    return _number(np.clip(new - old, 0, most))


def _bucket(values: np.ndarray) -> np.ndarray:
    return _BUCKET.take(values, mode="clip")


def _has_word(bits: np.ndarray) -> np.ndarray:
    """A word sets two bits, so a single common bit is an accident."""
    return (bits & (bits - 1)) != 0


def _overlap(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Two sets of words share none (0), or some (1), or one is within the other (2)."""
    common = new & old
    return _has_word(common) * (1 + _number((common == new) | (common == old)))


def _both(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Two flags as one number."""
    return 2 * _number(new) + _number(old)


def _gap(p: PairFacts) -> np.ndarray:
    """The words between the two, or a value of its own if they are nested."""
    gap = np.maximum(p.new.start - p.old.end, p.old.start - p.new.end)
    return np.where(gap < 0, _BUCKETS, _bucket(gap))


def _equal_words(p: PairFacts) -> np.ndarray:
    pronouns = _both(p.new.pronoun, p.old.pronoun)
    return 3 * pronouns + (p.new.last_word == p.old.last_word) + (p.new.text == p.old.text)


def _shared_names(p: PairFacts) -> np.ndarray:
    common = p.new.words & p.old.words
    both_capitalised = (p.new.capitalised != 0) & (p.old.capitalised != 0)
    contained = (common == p.new.words) | (common == p.old.words)
    return 4 * _number(contained) + both_capitalised * (1 + _overlap(p.new.capitalised, p.old.capitalised))


def _person(mention: Any) -> np.ndarray:
    is_own_name = (mention.kind == NAME) & _has_word(mention.capitalised & mention.speaker_words)
    return np.where(mention.quotation, _PERSONS - 1, _PERSON[mention.kind] + is_own_name)


def _persons_by_speaker(p: PairFacts) -> np.ndarray:
    return _PERSONS**2 * (2 * p.speakers + (_number(p.new.quoted) | _number(p.old.quoted))) + p.persons


def _names_speaker(p: PairFacts) -> np.ndarray:
    new_does, old_does = (_has_word(a.capitalised & b.speaker_words) for a, b in ((p.new, p.old), (p.old, p.new)))
    return _PERSONS**2 * _both(new_does, old_does) + p.persons


def _quotations(p: PairFacts) -> np.ndarray:
    return _TURNS * (_PARTS * _both(p.new.quotation, p.old.quotation) + _PART[p.old.role, p.old.kind]) + p.turns


def _shared_stems(p: PairFacts) -> np.ndarray:
    same_head = (p.new.head == p.old.head) & (p.new.pronoun == 0)
    return 2 * (3 * p.paragraphs + _overlap(p.new.stems, p.old.stems)) + same_head


GENERAL = {
    "mentions between": Feature(_BUCKETS, lambda p: _bucket(p.new.step - p.old.step - 1)),
    "sentences between": Feature(_BUCKETS, lambda p: _bucket(p.new.sentence - p.old.sentence)),
    "words between": Feature(_BUCKETS + 1, _gap),
    "later members": Feature(_BUCKETS, lambda p: _bucket(p.later_members), True),
    "entity size": Feature(_BUCKETS, lambda p: _bucket(p.entity_size - 1), True),
    "equal words": Feature(4 * 3, _equal_words),
    "shared names": Feature(2 * 4, _shared_names),
    "quoted, by turns": Feature(4 * _TURNS, lambda p: _TURNS * _both(p.new.quoted, p.old.quoted) + p.turns),
    "same speaker": Feature(3, lambda p: _number(p.speakers > 0) + (p.speakers == 1)),
}
DIALOGUE = {
    "kinds": Feature(_KINDS**2, lambda p: _KINDS * _number(p.new.kind) + _number(p.old.kind)),
    "parts, by turns": Feature(_PARTS**2 * _TURNS, lambda p: _TURNS * p.parts + p.turns),
}
CONTEXT = {
    "entity gender": Feature(GENDERS * _KINDS, lambda p: _KINDS * p.entity_gender + p.new.kind, True),
    "parts, by paragraphs": Feature(_PARAGRAPHS * _PARTS**2, lambda p: _PARTS**2 * p.paragraphs + p.parts),
    "persons, by speaker": Feature(4 * 2 * _PERSONS**2, _persons_by_speaker),
    "names the other's speaker": Feature(4 * _PERSONS**2, _names_speaker),
    "quotations, by turns": Feature(4 * _PARTS * _TURNS, _quotations),
    "shared stems, by paragraphs": Feature(_PARAGRAPHS * 3 * 2, _shared_stems),
}

# Each of the three groups has an embedding table, in which its features' values follow one another.
_GROUPS = [[feature.values for feature in group.values()] for group in (GENERAL, DIALOGUE, CONTEXT)]
_FEATURES = [*GENERAL.values(), *DIALOGUE.values(), *CONTEXT.values()]
_OFFSETS = np.concatenate([np.cumsum((0, *sizes[:-1])) for sizes in _GROUPS])
GENERAL_COUNT, DIALOGUE_END, FEATURE_COUNT = map(int, np.cumsum([len(sizes) for sizes in _GROUPS]))
GENERAL_VALUES, DIALOGUE_VALUES, CONTEXT_VALUES = map(sum, _GROUPS)
DISTANCE_AND_SIZE = tuple(map(list(GENERAL).index, ("mentions between", "entity size")))


OF_ENTITY = [column for column, feature in enumerate(_FEATURES) if feature.of_entity]
OF_PAIR = [column for column, feature in enumerate(_FEATURES) if not feature.of_entity]
ALL_VALUES = GENERAL_VALUES + DIALOGUE_VALUES + CONTEXT_VALUES
# From a row of its group's table to a row of one table for all the groups.
SHIFTS = np.cumsum([0, *(feature.values for feature in _FEATURES[:-1])]) - _OFFSETS


def feature_column(column: int, facts: PairFacts) -> np.ndarray:
    """For each pair, a row of the table of this feature's group."""
    return _FEATURES[column].compute(facts) + int(_OFFSETS[column])
