"""Splitting text into words with MorphoDiTa's tokenizer for the language, brought into line with LitBank's manner."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from corefcli.document import Place
from corefcli.language import Language

BLOCK_CHARACTERS = 8192
MAX_RUN_CHARACTERS = 65_536

_JOINERS = "\u00ad\u200c\u200d\u2060"
# What the tokenizer is shown instead, character for character, so that its offsets hold for the real text.
_DISGUISES = (
    (re.compile(rf"(?<=\w)[{_JOINERS}]+(?=\w)"), "x"),
    (re.compile(r"[^\S ]|[\x00-\x1f\x7f-\x9f\u00ad\u200b\u200e\u200f\u2060\ufeff]"), " "),
    (re.compile(r"--+"), "—"),  # or `her--and` would keep a hyphen
    (re.compile(r"['’](?![^\W_])|[\ud800-\udfff]"), '"'),  # or `the boys'` would keep its apostrophe
)
_INITIALS = re.compile(r"([^\W\d_]\.){1,10}")
_LONGEST_ABBREVIATION = 20


class Token(NamedTuple):
    text: str
    start: int  # in code points
    before: str  # the white space and invisible characters since the last word
    speaker: str | None = None
    opens_paragraph: bool = False  # even with no blank line before it
    chapter: str | None = None
    spelling: str = ""  # in the file, if that differs
    place: Place | None = None  # if a page or a cue begins with it


def split_words(fragments: Iterable[str], language: Language, abbreviations: Iterable[str] = ()) -> Iterator[Token]:
    """The words, then an empty one at the end of the text. With what is before each, they spell all of it."""
    tokenizer = _Tokenizer(language, abbreviations)
    is_abbreviation = lru_cache(maxsize=1024)(tokenizer.is_abbreviation)
    offset, space = 0, ""
    for block in _blocks(fragments):
        spans: list[tuple[int, int]] = []
        for start, end in tokenizer.spans(block):
            if spans and spans[-1][1] == start:
                previous = block[spans[-1][0] : start]
                is_stop = block[start] == "." and block[end : end + 1] != "." and len(previous) < _LONGEST_ABBREVIATION
                following = block[start : end + 1]
                if (
                    _continues(previous, following)
                    or tokenizer.joins(previous, following, end - start)
                    or (is_stop and is_abbreviation(previous))
                ):
                    start = spans.pop()[0]
            spans.append((start, end))
        position = 0
        for start, end in spans:
            yield Token(block[start:end], offset + start, space + block[position:start])
            position, space = end, ""
        offset, space = offset + len(block), space + block[position:]
    yield Token("", offset, space)


def _continues(word: str, following: str) -> bool:
    """Whether what follows with no space belongs to the word: `--`, `...`, `U.S.`, accents and joined emoji."""
    if following[0] in ".-" and word[0] == word[-1] == following[0]:
        return True
    if word[-1] == "." and _INITIALS.fullmatch(word + following):
        return True
    return "\u200d" in (word[-1], following[0]) or unicodedata.category(following[0]).startswith("M")


def _blocks(fragments: Iterable[str]) -> Iterator[str]:
    """The text, cut after white space, or inside a very long run that has none."""
    block = ""
    for fragment in fragments:
        block += fragment
        if len(block) >= BLOCK_CHARACTERS:
            tail = "" if block[-1].isspace() else block.rsplit(maxsplit=1)[-1]
            cut = len(block) - len(tail) if len(tail) <= MAX_RUN_CHARACTERS else len(block)
            yield block[:cut]
            block = block[cut:]
    yield block


def _repeated(character: str, found: re.Match[str]) -> str:
    return character * len(found[0])


class _Tokenizer:
    def __init__(self, language: Language, abbreviations: Iterable[str] = ()) -> None:
        from ufal import morphodita

        self._tokenizer = getattr(morphodita.Tokenizer, f"new{language.tokenizer}Tokenizer")()
        self._language = language
        self._abbreviations = language.abbreviations.union(abbreviations)
        self._ranges = morphodita.TokenRanges()

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The tokenizer cuts a lone `n't` into an empty stem and itself, so empty spans are dropped."""
        for pattern, stand_in in _DISGUISES:
            text = pattern.sub(partial(_repeated, stand_in), text)
        spans = [span for sentence in self._sentences(text) for span in sentence if span[0] < span[1]]
        return [own for span in spans for own in self._by_dictionary(text, *span)] if self._language.unspaced else spans

    def _by_dictionary(self, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        from icu4py.breakers import WordBreaker

        for found in WordBreaker(text[start:end], self._language.code):
            for word in self._language.word_cuts.split(found):
                yield start, (start := start + len(word))

    def joins(self, word: str, following: str, length: int) -> bool:
        """The general tokenizer cuts on both sides of an apostrophe. `following` has the next word and one letter."""
        if self._language.tokenizer != "Generic":
            return False
        if length == 1 and following[0] in "'’":
            return word[-1].isalpha() and following[1:].isalpha()
        return len(word) > 1 and word[-1] in "'’" and not self._language.elision

    def is_abbreviation(self, word: str) -> bool:
        """Whether the tokenizer carries a sentence on after this word and a full stop. `I` must stay a pronoun."""
        if self._language.ordinal_stops and word.isdecimal() and len(word) <= 2:
            return True
        if word.lower() in self._language.narrating or not word.replace(".", "").isalpha():
            return False
        if word.lower() in self._abbreviations:
            return True
        return bool(_INITIALS.fullmatch(word + ".")) or len(self._sentences(f"{word}. Then")) == 1

    def _sentences(self, text: str) -> list[list[tuple[int, int]]]:
        self._tokenizer.setText(text)
        sentences = []
        while self._tokenizer.nextSentence(None, self._ranges):
            tokens = map(self._ranges.__getitem__, range(len(self._ranges)))
            sentences.append([(start := token.start, start + token.length) for token in tokens])
        return sentences
