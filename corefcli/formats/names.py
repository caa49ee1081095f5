"""Choosing a readable name for an entity from its mentions."""

from collections import Counter
from collections.abc import Iterable

from corefcli.document import is_proper_name

_SHORT_WORDS = 5
_MAX_CANDIDATES = 1000

_PROPER, _SHORT, _LONG, _PRONOUN = range(4)


def choose_name(mentions: Iterable[tuple[str, bool]]) -> str:
    """From each mention's text and whether it is a pronoun: the commonest of the best kind, the earliest in a tie."""
    best = _PRONOUN
    counts: Counter[str] = Counter()
    for text, pronoun in mentions:
        kind = _PRONOUN if pronoun else _kind(text.split())
        if kind < best:
            best = kind
            counts.clear()
        if kind == best and (text in counts or len(counts) < _MAX_CANDIDATES):
            counts[text] += 1
    return max(counts, key=counts.__getitem__)


def _kind(words: list[str]) -> int:
    if not 0 < len(words) <= _SHORT_WORDS:
        return _LONG
    return _PROPER if is_proper_name(words) else _SHORT
