"""Which words stand inside quotation marks, and in which turn of a dialogue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from corefcli.language import Language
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
_YEAR = re.compile(r"\d\ds?")  # '90s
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

    def __init__(self, language: Language) -> None:
        self._language = language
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
                if opens := self._opens(words, index):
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
            return not self._is_elision(words, index)
        if before in self._language.clipped or self._is_elision(words, index):
            return False
        if not before.endswith(("s", "in")):
            return True
        # This is an apostrophe (the boys' room, goin' home), unless it is the last chance to end a quoted phrase.
        if opened_at is None or _closes_later(words, index):
            return False
        is_embedded = opened_at > 0 and words[opened_at - 1][-1:].isalnum()
        return is_embedded or is_proper_name(words[opened_at + 1 : index])

    def _opens(self, words: Sequence[str], index: int) -> bool:
        word = words[index]
        if word not in _CLOSERS or (word in _STRAIGHT and index == len(words) - 1):
            return False
        if word not in _SINGLE:
            return True
        if self._is_elision(words, index):
            return index == 0 and _closes_later(words, index)  # 'Tis true,' he said.
        if word != "'" or index == 0 or not (before := words[index - 1].lower())[-1:].isalnum():
            return True
        # After a word, a straight mark opens only a phrase that the same sentence closes.
        return before not in self._language.clipped and not before.endswith(("s", "in")) and "'" in words[index + 2 :]

    def _is_elision(self, words: Sequence[str], index: int) -> bool:
        return index + 1 < len(words) and bool(
            self._language.elided.fullmatch(words[index + 1]) or _YEAR.fullmatch(words[index + 1])
        )


def _closes_later(words: Sequence[str], index: int) -> bool:
    """Whether a single mark follows punctuation soon, before any opens another quotation."""
    for later in range(index + 2, min(index + _LOOK_AHEAD, len(words))):
        if words[later] == "‘":
            break
        if words[later] in ("'", "’") and not words[later - 1][-1:].isalnum():
            return True
    return False


def quoted_spans(words: Iterable[tuple[Quoting, int]]) -> Iterator[tuple[int, int]]:
    """From each word's quoting and paragraph. The spans hold their marks, and end with a paragraph at the latest."""
    start, paragraph, position = None, 0, -1
    for position, (quoting, own) in enumerate(words):
        is_cut_off = quoting.opens or own != paragraph
        if start is not None and (is_cut_off or not quoting.inside):
            yield start, position + (not is_cut_off)
            start = None
        start, paragraph = position if quoting.opens else start, own
    if start is not None:
        yield start, position + 1
