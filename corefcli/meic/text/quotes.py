"""Which words stand inside quotation marks, and in which turn of a dialogue."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from corefcli.language.names import is_proper_name

_CLOSERS = {
    **dict.fromkeys(["“", "``", '"', "„", "“‘"], ("”", "''", '"', "“", "’”")),
    **dict.fromkeys(["‘", "`", "'"], ("’", "'")),
    "«": ("»",),
    "»": ("«",),
    "「": ("」",),
}
_STRAIGHT = ('"', "'")
_SINGLE = ("'", "‘", "’", "`")
# Words that have lost their beginning ('em, 'Twas, '90s), and their end (o' the, an' then).
_ELIDED = re.compile(
    r"[Tt](is|was|were|will|would|ain|isn|wasn|wer)?|[Ee]m|im|er?|ere|un|n|til|cause|bout|neath|\d\ds?"
)
_CLIPPED = frozenset(["o", "an", "th", "t", "wi", "d", "y", "n", "ol", "jus", "mo", "fo", "yo", "ha", "i"])
_LOOK_AHEAD = 200  # words


class Quoting(NamedTuple):
    inside: bool  # true from the opening mark up to, but not including, the closing one
    turn: int  # how many turns have begun
    opens: bool = False  # whether this word is the opening mark


class QuoteTracker:
    """Follows the outermost quotation through a document.

    Books leave quotations open (before a new paragraph, or by misprint), and single marks are apostrophes too. So a
    mark's place in its sentence counts for more than whether it is an odd or even one, and no quotation outlasts its
    paragraph.
    """

    def __init__(self) -> None:
        self._opener: str | None = None
        self._turn = 0

    def read(self, words: Sequence[str], opens_paragraph: bool = False) -> list[Quoting]:
        """Take the next sentence."""
        if opens_paragraph:
            self._opener = None
        result = []
        interrupted = False  # as in: "No," said she, "never." Both halves are one turn.
        opened_at = None
        for index, word in enumerate(words):
            opens = False
            if self._opener is None or (index == 0 and word == self._opener):
                if opens := _opens(words, index):
                    self._opener, opened_at = word, index
                    self._turn += not interrupted
                elif word in _STRAIGHT and len(words) == 1:
                    self._opener = None
            elif word in _CLOSERS[self._opener] and self._closes(words, index, opened_at):
                self._opener = None
                interrupted = index > 0
            result.append(Quoting(self._opener is not None, self._turn, opens))
        return result

    def _closes(self, words: Sequence[str], index: int, opened_at: int | None) -> bool:
        word = words[index]
        if word == "“":
            return self._opener == "„"
        if word not in _SINGLE or index in (0, len(words) - 1):
            return True
        before = words[index - 1].lower()
        if not before[-1:].isalnum():
            return not _is_elision(words, index)
        if before in _CLIPPED or _is_elision(words, index):
            return False
        if not before.endswith(("s", "in")):
            return True
        # This is an apostrophe (the boys' room, goin' home), unless it is the last chance to end a quoted phrase.
        if opened_at is None or _closes_later(words, index):
            return False
        is_embedded = opened_at > 0 and words[opened_at - 1][-1:].isalnum()
        return is_embedded or is_proper_name(words[opened_at + 1 : index])


def _opens(words: Sequence[str], index: int) -> bool:
    word = words[index]
    if word not in _CLOSERS or (word in _STRAIGHT and index == len(words) - 1):
        return False
    if word not in _SINGLE:
        return True
    if _is_elision(words, index):
        return index == 0 and _closes_later(words, index)  # 'Tis true,' he said.
    if word != "'" or index == 0 or not (before := words[index - 1].lower())[-1:].isalnum():
        return True
    # After a word, a straight mark opens only a phrase that the same sentence closes.
    return before not in _CLIPPED and not before.endswith(("s", "in")) and "'" in words[index + 2 :]


def _is_elision(words: Sequence[str], index: int) -> bool:
    return index + 1 < len(words) and bool(_ELIDED.fullmatch(words[index + 1]))


def _closes_later(words: Sequence[str], index: int) -> bool:
    """Whether a single mark follows punctuation soon, before any opens another quotation."""
    for later in range(index + 2, min(index + _LOOK_AHEAD, len(words))):
        if words[later] == "‘":
            break
        if words[later] in ("'", "’") and not words[later - 1][-1:].isalnum():
            return True
    return False


class QuoteTrackerV1:
    """The tracker of models whose `features` version is 1. It knows no paragraphs."""

    def __init__(self) -> None:
        self._opener: str | None = None
        self._turn = 0

    def read(self, words: Sequence[str], opens_paragraph: bool = False) -> list[Quoting]:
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
