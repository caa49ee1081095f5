"""Telling whether a text is in English."""

from collections.abc import Sequence

# The commonest words that few other languages have.
_COMMON = frozenset(
    "the and of to that it you she he his her him they their with this from have has had not is are were be for at by "
    "my we but said its there would which on".split()
)
_LEAST_SHARE = 0.05  # English has about a third
_LEAST_WORDS = 15
_LAST_LATIN = "\u024f"


def is_foreign(words: Sequence[str]) -> bool:
    """The words are in lower case. Too few of them prove nothing, unless they are in another script."""
    words = [word for word in words if word[:1].isalpha()]
    letters = "".join(words)
    if 2 * sum(letter > _LAST_LATIN for letter in letters) > len(letters):
        return True
    return len(words) >= _LEAST_WORDS and sum(word in _COMMON for word in words) < _LEAST_SHARE * len(words)
