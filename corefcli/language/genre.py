"""Telling fiction from other text by marks that most languages share. `benchmarks/genre.py` fits the weights."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import log

from corefcli.language import Language, Pronoun

_MARKS = (r"\d", r"[()\[\]（）%/]", r"[!！]", r"[?？]", r"[;；…]|\.\.\.", r"^[.。]$", r"^[^\W\d_]{11}")
_PATTERNS = tuple(map(re.compile, _MARKS))
_PERSONS = ((Pronoun.MASCULINE, Pronoun.FEMININE), (Pronoun.SPEAKER,), (Pronoun.SPEAKERS,))
_USUAL = (0.02, 0.005, 0.003)  # their shares of the words, for a language that has none of a kind, or no list
_FLOOR = 0.002  # added to each share, so that no one word decides
_LEAST_WORDS = 100

_WEIGHTS = (-1.38, -0.2, 0.42, 0.82, 1.19, -0.68, -0.24, -0.58, 1.41, 0.31, -0.64, 3.89)


def features(words: Sequence[str], language: Language) -> list[float]:
    shares = [sum(bool(pattern.search(word)) for word in words) / len(words) for pattern in _PATTERNS]
    names = sum(word.istitle() and after.istitle() for word, after in pairwise(words))
    shares.append(names / len(words))
    pronouns = [language.pronoun(word) for word in words if word.lower() not in language.articles]
    for kinds, usual in zip(_PERSONS, _USUAL, strict=True):
        is_listed = any(kind in kinds for kind in language.pronouns.values())
        shares.append(sum(map(pronouns.count, kinds)) / len(words) if is_listed else usual)
    return [*(log(share + _FLOOR) for share in shares), 1.0]


def is_fiction(words: Sequence[str], language: Language) -> bool:
    """A text that is too short to tell is not."""
    if len(words) < _LEAST_WORDS:
        return False
    return sum(weight * value for weight, value in zip(_WEIGHTS, features(words, language), strict=True)) > 0
