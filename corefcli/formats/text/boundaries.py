"""Grouping words into sentences as LitBank does: after each `.`, `!` or `?` that is a word, even before `said`."""

import re
from collections.abc import Iterable, Iterator

from corefcli.formats.text.words import Word

MAX_WORDS = 500

_STOPS = frozenset(".!?。！？")
_CLOSERS = frozenset("\"'”’»)]}_*」』）")
_NEVER_FIRST = _STOPS | frozenset(",;:”)")
_LINE_END = re.compile(r"\r{0,2}\n|[\r\x85\u2028]")  # a CRLF that was converted again has two CRs


def split_sentences(words: Iterable[Word]) -> Iterator[tuple[list[Word], Word]]:
    """Each sentence with the word after it, which for the last is the empty word that ends the text."""
    sentence: list[Word] = []
    stop = ""  # the last word, leaving aside closing marks, if that may end a sentence
    for word in words:
        if sentence and (
            not word.text or len(sentence) == MAX_WORDS or parts_paragraphs(word.before) or _opens(word, stop)
        ):
            yield sentence, word
            sentence, stop = [], ""
        sentence.append(word)
        if word.text not in _CLOSERS:
            stop = word.text if word.text in _STOPS else ""


def parts_paragraphs(space: str) -> bool:
    return space != " " and ("\u2029" in space or len(_LINE_END.findall(space)) > 1)


def _opens(word: Word, stop: str) -> bool:
    if not stop or word.text in _NEVER_FIRST:
        return False
    # Letters straight after the stop are those of a name such as notes.v2.
    return bool(word.before) or not (word.text in _CLOSERS or (stop.isascii() and word.text[0].isalnum()))
