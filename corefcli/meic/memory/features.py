"""What the clusterer is told of each pair of a new mention and a member of a cached entity.

These features are an addition to the paper. Each has a few values, and each value a learnt vector. Stored models depend
on their exact definition and order.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from corefcli.language import Pronoun
from corefcli.meic.memory.entity import GENDERS
from corefcli.meic.memory.traits import NAME
from corefcli.meic.text.dialogue import Role

_EDGES = (1, 2, 3, 4, 5, 7, 10, 16, 32, 64, 128)
_BUCKET = np.searchsorted(_EDGES, np.arange(_EDGES[-1] + 1), side="right")
_BUCKETS = len(_EDGES) + 1
_KINDS = NAME + 1
_TURNS = 5
_PARAGRAPHS = 7  # unknown, then distances from 0
_PARTS = len(Role) + 2  # in a dialogue; "I" and "you" in a quotation have parts of their own
_PART = np.repeat(np.arange(len(Role))[:, None], _KINDS, 1)  # by role and kind
_PART[Role.QUOTED :, [Pronoun.SPEAKER, Pronoun.ADDRESSEE]] = len(Role), len(Role) + 1
_PERSONS = 7  # any other mention, I, you, we, a name, the speaker's own name, a quotation
_PERSON = np.zeros(_KINDS, np.int64)  # by kind
_PERSON[[Pronoun.SPEAKER, Pronoun.ADDRESSEE, Pronoun.SPEAKERS, NAME]] = 1, 2, 3, 4


class PairFacts(NamedTuple):
    """Together, the arrays broadcast to one element for each pair."""

    new: Any  # `Traits` of arrays
    old: Any
    later_members: Any = None  # of the entity, after this one
    entity_size: Any = None
    entity_gender: Any = None


class Feature(NamedTuple):
    values: int
    compute: Callable[[PairFacts], np.ndarray]
    of_entity: bool = False  # whether it depends on the entity, and not on the member's own traits


def _bucket(values: np.ndarray) -> np.ndarray:
    return _BUCKET.take(values, mode="clip")


def _has_word(bits: np.ndarray) -> np.ndarray:
    """A word sets two bits, so a single common bit is an accident."""
    return (bits & (bits - 1)) != 0


def _overlap(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Two sets of words share none (0), or some (1), or one is within the other (2)."""
    common = new & old
    return _has_word(common) * (1 + ((common == new) | (common == old)))


def _gap(p: PairFacts) -> np.ndarray:
    """The words between the two, or a value of its own if they are nested."""
    gap = np.maximum(p.new.start - p.old.end, p.old.start - p.new.end)
    return np.where(gap < 0, _BUCKETS, _bucket(gap))


def _equal_words(p: PairFacts) -> np.ndarray:
    return 3 * (2 * p.new.pronoun + p.old.pronoun) + (p.new.last_word == p.old.last_word) + (p.new.text == p.old.text)


def _shared_names(p: PairFacts) -> np.ndarray:
    common = p.new.words & p.old.words
    both_capitalised = (p.new.capitalised != 0) & (p.old.capitalised != 0)
    contained = (common == p.new.words) | (common == p.old.words)
    return 4 * contained + both_capitalised * (1 + _overlap(p.new.capitalised, p.old.capitalised))


def _turns(p: PairFacts) -> np.ndarray:
    return np.minimum(np.maximum(p.new.turn - p.old.turn, 0), _TURNS - 1)


def _paragraphs(p: PairFacts) -> np.ndarray:
    return (p.new.paragraph > 0) * (1 + np.minimum(np.maximum(p.new.paragraph - p.old.paragraph, 0), _PARAGRAPHS - 2))


def _parts(p: PairFacts) -> np.ndarray:
    return _PARTS * _PART[p.new.role, p.new.kind] + _PART[p.old.role, p.old.kind]


def _have_speakers(p: PairFacts) -> np.ndarray:
    return (p.new.speaker != 0) & (p.old.speaker != 0)


def _persons(p: PairFacts) -> np.ndarray:
    def person(mention: Any) -> np.ndarray:
        is_own_name = (mention.kind == NAME) & _has_word(mention.capitalised & mention.speaker_words)
        return np.where(mention.quotation, _PERSONS - 1, _PERSON[mention.kind] + is_own_name)

    return _PERSONS * person(p.new) + person(p.old)


def _persons_by_speaker(p: PairFacts) -> np.ndarray:
    """There are no speakers, or the same one, or the one who spoke just before, or another."""
    speakers = _have_speakers(p) * np.where(p.new.speaker == p.old.speaker, 1, 2 + (p.new.speech - p.old.speech > 1))
    return _PERSONS**2 * (2 * speakers + (p.new.quoted | p.old.quoted)) + _persons(p)


def _names_speaker(p: PairFacts) -> np.ndarray:
    new_does, old_does = (_has_word(a.capitalised & b.speaker_words) for a, b in ((p.new, p.old), (p.old, p.new)))
    return _PERSONS**2 * (2 * new_does + old_does) + _persons(p)


def _quotations(p: PairFacts) -> np.ndarray:
    return _TURNS * (_PARTS * (2 * p.new.quotation + p.old.quotation) + _PART[p.old.role, p.old.kind]) + _turns(p)


def _shared_stems(p: PairFacts) -> np.ndarray:
    same_head = (p.new.head == p.old.head) & (p.new.pronoun == 0)
    return 2 * (3 * _paragraphs(p) + _overlap(p.new.stems, p.old.stems)) + same_head


GENERAL = {
    "mentions between": Feature(_BUCKETS, lambda p: _bucket(p.new.step - p.old.step - 1)),
    "sentences between": Feature(_BUCKETS, lambda p: _bucket(p.new.sentence - p.old.sentence)),
    "words between": Feature(_BUCKETS + 1, _gap),
    "later members": Feature(_BUCKETS, lambda p: _bucket(p.later_members), True),
    "entity size": Feature(_BUCKETS, lambda p: _bucket(p.entity_size - 1), True),
    "equal words": Feature(4 * 3, _equal_words),
    "shared names": Feature(2 * 4, _shared_names),
    "quoted, by turns": Feature(4 * _TURNS, lambda p: _TURNS * (2 * p.new.quoted + p.old.quoted) + _turns(p)),
    "same speaker": Feature(3, lambda p: _have_speakers(p) * (1 + (p.new.speaker == p.old.speaker))),
}
DIALOGUE = {
    "kinds": Feature(_KINDS**2, lambda p: _KINDS * p.new.kind + p.old.kind),
    "parts, by turns": Feature(_PARTS**2 * _TURNS, lambda p: _TURNS * _parts(p) + _turns(p)),
}
CONTEXT = {
    "entity gender": Feature(GENDERS * _KINDS, lambda p: _KINDS * p.entity_gender + p.new.kind, True),
    "parts, by paragraphs": Feature(_PARAGRAPHS * _PARTS**2, lambda p: _PARTS**2 * _paragraphs(p) + _parts(p)),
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
    return _FEATURES[column].compute(facts) + _OFFSETS[column]
