"""Choosing a readable name for an entity from its mentions."""

import re
from collections import Counter
from collections.abc import Sequence

from corefcli.language.people import name_within
from corefcli.language.pronouns import is_pronoun

_SHORT_WORDS = 5
_MAX_CANDIDATES = 1000
_NEEDLESS_SPACE = re.compile(r" (?=[,.;:!?)\]%]( |$)|['’]s\b|- )|(?<=[(\[$]) |(?<= -) |(?<=s) (?=['’]( |$))")

_PROPER, _SHORT, _LONG, _PRONOUN = range(4)


def is_proper_name(words: Sequence[str]) -> bool:
    """By capitals alone. Particles, as in `Catherine de Bourgh`, are short. Stored models depend on this rule."""
    capitalised = [word[:1].isupper() for word in words]
    inner = (capital or (word.isalpha() and len(word) <= 3) for word, capital in zip(words, capitalised, strict=True))
    return capitalised[0] and capitalised[-1] and all(inner)


def spell(words: str) -> str:
    """Words that are joined by spaces, as people write them: `Ann 's well - known son` is `Ann's well-known son`."""
    return _NEEDLESS_SPACE.sub("", words)


class Wordings:
    """Counts the ways in which one entity is mentioned, in bounded memory."""

    def __init__(self) -> None:
        self._by_kind: list[Counter[str]] = [Counter() for _ in range(_PRONOUN + 1)]

    def add(self, words: str, pronoun: bool) -> None:
        kind = _PRONOUN if (pronoun and not words.isupper()) or is_pronoun(words) else _kind(words)
        if kind != _PRONOUN and (inner := " ".join(name_within(words))) and inner in words:
            # "my dear Ann" is "Ann", but "the Mouse" keeps its article.
            words, kind = "the " * (words.lower() == f"the {inner.lower()}") + inner, _PROPER
        counts = self._by_kind[kind]
        if words in counts or len(counts) < _MAX_CANDIDATES:
            counts[words] += 1

    def proper_names(self) -> list[str]:
        """The commonest first. A word that is as often in lower case only opened a sentence."""
        names = self._by_kind[_PROPER].most_common()
        return [spell(name) for name, count in names if self._by_kind[_SHORT][name.lower()] < count]

    def name(self) -> str:
        """The commonest wording of the best kind, and of equals the earliest."""
        others = (spell(words) for counts in self._by_kind[_SHORT:] for words, _ in counts.most_common(1))
        return next(iter(self.proper_names()), None) or next(others)


def _kind(text: str) -> int:
    words = text.split()
    if not 0 < len(words) <= _SHORT_WORDS:
        return _LONG
    return _PROPER if is_proper_name(words) else _SHORT
