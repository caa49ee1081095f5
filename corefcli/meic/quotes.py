"""Which words stand inside quotation marks, and in which turn of a dialogue."""

from collections.abc import Sequence
from typing import NamedTuple

_CLOSERS = {
    **dict.fromkeys(["“", "``", '"', "„", "“‘"], ("”", "''", '"', "“", "’”")),
    **dict.fromkeys(["‘", "`", "'"], ("’", "'")),
    "«": ("»",),
    "»": ("«",),
    "「": ("」",),
}
_STRAIGHT = ('"', "'")


class Quoting(NamedTuple):
    inside: bool  # true from the opening mark up to, but not including, the closing one
    turn: int  # how many turns have begun


class QuoteTracker:
    """Follows the outermost quotation through a document.

    Books leave quotations open (before a new paragraph, or by misprint), so a mark's place in its sentence counts for
    more than whether it is an odd or even one. One stray mark then misleads for a sentence, not for a whole novel.
    """

    def __init__(self) -> None:
        self._opener: str | None = None
        self._turn = 0

    def read(self, words: Sequence[str]) -> list[Quoting]:
        """Take the next sentence."""
        result = []
        interrupted = False  # as in: "No," said she, "never." Both halves are one turn.
        for index, word in enumerate(words):
            if self._opener is None:
                if self._opens(words, index):
                    self._opener = word
                    self._turn += not interrupted
            elif word in _CLOSERS[self._opener] and self._closes(words, index):
                self._opener = None
                interrupted = index > 0
            result.append(Quoting(self._opener is not None, self._turn))
        return result

    @staticmethod
    def _opens(words: Sequence[str], index: int) -> bool:
        word = words[index]
        if word not in _CLOSERS or (word in _STRAIGHT and index == len(words) - 1):
            return False
        return word != "'" or index == 0 or not words[index - 1][-1:].isalnum()  # else an apostrophe

    def _closes(self, words: Sequence[str], index: int) -> bool:
        word = words[index]
        if index == len(words) - 1:
            return word != "“" or self._opener == "„"
        if word == "“":
            return self._opener == "„"
        if index == 0:
            return word not in _STRAIGHT
        # After a word in -s or -in, a single mark is an apostrophe: the boys ' room, goin ' home.
        return word not in ("'", "’") or not words[index - 1].endswith(("s", "in"))
