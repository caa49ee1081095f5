"""What an entity has shown of who it is, as evidence for or against a link. An addition to the paper.

The clusterer learns on chapters and sees τ2 mentions of an entity, so it cannot tell what an entity has shown 300 times
from what it showed once, by mistake. Over a novel such slips fuse characters. Counts say little in a short text, and
more with each mention.
"""

from collections import Counter
from enum import Enum, auto
from functools import lru_cache
from math import log1p
from typing import Any, NamedTuple

from corefcli.language import FEMALE, MALE, Language, Pronoun
from corefcli.language.names import PersonName, agree_in_title, names_clash, parse_name, related

KEPT_NAMES = 16

# Logits for each e-fold of mentions.
_SAME_NAME = 1.5
_OTHER_NAME = -1.5
_OTHER_KIND_OF_NAME = -0.5  # "Mrs. Hale" may well be "Ann", and "Major Hale" may be "Mr. Hale"
_OTHER_GENDER = -1.5
_NARRATOR = 1.0


class Signs(NamedTuple):
    """Of one mention."""

    name: PersonName | None
    gender: str
    narrator: int  # 1 for "I" outside quotations, -1 for "he", "she" or a name there


@lru_cache(maxsize=1024)
def signs_of(text: str, pronoun: bool, in_narration: bool, language: Language) -> Signs:
    name = None if pronoun else parse_name(text, language)
    gender = name.gender if name else language.gender(text)
    narrator = 1 if language.pronoun(text) is Pronoun.SPEAKER else -bool(name or gender)
    return Signs(name, gender, narrator * in_narration)


def count_name(counts: dict[Any, int], name: object) -> None:
    """Only the commonest are kept."""
    if name not in counts and len(counts) == KEPT_NAMES:
        del counts[min(counts, key=counts.__getitem__)]
    counts[name] = counts.get(name, 0) + 1


class Identity:
    def __init__(self, language: Language) -> None:
        self._kinship = language.kinship
        self._names: dict[PersonName, int] = {}
        self._genders: Counter[str] = Counter()
        self._narrator = 0

    def add(self, signs: Signs) -> None:
        if signs.name:
            count_name(self._names, signs.name)
        self._genders[signs.gender] += 1
        self._narrator += signs.narrator

    def evidence(self, signs: Signs) -> float:
        """What to add to the clusterer's logit."""
        total = self._name_evidence(signs.name) if signs.name and self._names else 0.0
        if signs.gender:
            opposite = self._genders[MALE if signs.gender == FEMALE else FEMALE] - self._genders[signs.gender]
            total += _OTHER_GENDER * log1p(max(opposite, 0))
        if signs.narrator > 0 or (signs.narrator and self._narrator > 0):
            total += _NARRATOR * log1p(abs(self._narrator)) * (1 if signs.narrator * self._narrator > 0 else -1)
        return total

    def _name_evidence(self, name: PersonName) -> float:
        same = other = other_kind = 0
        for known, count in self._names.items():
            if (verdict := _compare(name, known, self._kinship)) is _Verdict.SAME:
                same += count
            elif verdict is _Verdict.OTHER:
                other += count
            elif verdict is _Verdict.OTHER_KIND:
                other_kind += count
        return _SAME_NAME * log1p(same) + _OTHER_NAME * log1p(other) + _OTHER_KIND_OF_NAME * log1p(other_kind)


class _Verdict(Enum):
    SAME = auto()
    OTHER = auto()
    OTHER_KIND = auto()


@lru_cache(maxsize=4096)
def _compare(name: PersonName, known: PersonName, kinship: frozenset[str]) -> _Verdict | None:
    if names_clash(name, known):
        return _Verdict.OTHER
    if related(name, known):
        if len({name.title, known.title} - kinship - {""}) == 2:
            return _Verdict.OTHER_KIND
        return _Verdict.SAME if agree_in_title(name, known) else None
    is_half_titled = bool(name.title) != bool(known.title) and len(name.words) == len(known.words) == 1
    return _Verdict.OTHER_KIND if is_half_titled else _Verdict.OTHER
