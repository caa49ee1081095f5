"""Grouping words into sentences as LitBank does: after each `.`, `!` or `?` that is a word, even before `said`."""

import re
from collections.abc import Iterable, Iterator

from corefcli.formats.splitting.words import Token
from corefcli.language import Language

MAX_WORDS = 500

_WRAPPED_CHARACTERS = 120  # text that is wrapped has no longer line
_STOPS = frozenset(".!?。！？")
_CLOSERS = frozenset("\"'”’»)]}_*」』）")
_NEVER_FIRST = _STOPS | frozenset(",;:”)")
_LINE_END = re.compile(r"\r{0,2}\n|[\r\x85\u2028]")  # a CRLF that was converted again has two CRs


def split_sentences(words: Iterable[Token], language: Language) -> Iterator[tuple[list[Token], Token]]:
    """Each sentence with the word after it, which for the last is the empty word that ends the text."""
    sentence: list[Token] = []
    stop = ""  # the last word, leaving aside closing marks, if that may end a sentence
    for word in words:
        must_end = not word.text or len(sentence) == MAX_WORDS or word.opens_paragraph or line_ends(word.before) > 1
        closes = word.text in language.closers and (language.spaced_marks or not word.before)
        if sentence and (must_end or (not closes and _opens(word, stop))):
            yield sentence, word
            sentence, stop = [], ""
        sentence.append(word)
        if word.text not in _CLOSERS and not closes:
            stop = word.text if word.text in _STOPS else ""


def line_ends(space: str) -> int:
    """More than one part paragraphs."""
    return 0 if space in ("", " ") else len(_LINE_END.findall(space)) + 2 * space.count("\u2029")


class Paragraphs:
    """A blank line ends a paragraph. So does any line end, once a long line of several sentences has been seen."""

    def __init__(self) -> None:
        self._line_start = 0
        self._one_to_a_line = False

    def opened_by(self, sentence: list[Token]) -> bool:
        first = sentence[0]
        ends = line_ends(first.before)
        self._one_to_a_line |= not ends and first.start - self._line_start > _WRAPPED_CHARACTERS
        self._line_start = max((word.start for word in sentence if line_ends(word.before)), default=self._line_start)
        return first.opens_paragraph or ends > (0 if self._one_to_a_line else 1)


def _opens(word: Token, stop: str) -> bool:
    if not stop or word.text in _NEVER_FIRST:
        return False
    # Letters straight after the stop are those of a name such as notes.v2.
    return bool(word.before) or not (word.text in _CLOSERS or (stop.isascii() and word.text[0].isalnum()))
