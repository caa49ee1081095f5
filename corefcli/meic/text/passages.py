"""Cuts a stream of sentences into passages that fit the encoder's window."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from corefcli.document import Sentence
from corefcli.language import ENGLISH, Language, Pronoun
from corefcli.language.quotations import QuoteTracker
from corefcli.meic.text.pieces import PieceSplitter
from corefcli.meic.text.speakers import has_label, name_words


class Word(NamedTuple):
    text: str
    sentence: int
    words_left: int  # in its sentence, itself included
    quoted: bool
    turn: int
    speaker: int  # a hash of the name; 0 where there is none
    tagged: bool = False  # whether the file says which words are pronouns
    pronoun: Pronoun | None = None
    opens_quotation: bool = False
    paragraph: int = 0  # how many paragraph breaks have gone by
    speech: int = 0  # how often the speaker has changed
    speaker_words: int = 0  # the words of the speaker's name, as `word_bits`
    closes_quotation: bool = False


@dataclass(frozen=True)
class Window:
    """One pass of the encoder."""

    pieces: np.ndarray  # (pieces,) vocabulary ids
    owners: np.ndarray  # (pieces,) the word of the passage that each belongs to; -1 for special and speaker pieces
    sizes: np.ndarray  # (words,) how many pieces each word of the passage has, in all windows

    def pooling(self) -> np.ndarray:
        """(words, pieces): the matrix that averages piece states into word states."""
        matrix = np.zeros((len(self.sizes), len(self.pieces)), np.float32)
        (columns,) = np.nonzero(self.owners >= 0)
        matrix[self.owners[columns], columns] = 1 / self.sizes[self.owners[columns]]
        return matrix


@dataclass(frozen=True)
class Passage:
    """Consecutive words. Their states are the sum over the windows: one, unless a single word is longer than that."""

    words: list[Word]
    windows: list[Window]


class _Item(NamedTuple):
    word: Word
    label: tuple[int, ...]  # pieces of no word, such as the name of a new speaker
    pieces: tuple[int, ...]

    @property
    def size(self) -> int:
        return len(self.label) + len(self.pieces)


def cut_passages(
    sentences: Iterable[Sentence], splitter: PieceSplitter, window: int, language: Language = ENGLISH
) -> Iterator[Passage]:
    """Pack whole sentences into each passage, and cut a sentence only if it overfills a window by itself."""
    room = window - len(splitter.prefix) - len(splitter.suffix)
    batch: list[_Item] = []
    used = 0
    for items in _split_sentences(sentences, splitter, language):
        needed = sum(item.size for item in items)
        for index, item in enumerate(items):
            if batch and used + (needed if index == 0 and needed <= room else item.size) > room:
                yield _build(batch, splitter, room)
                batch, used = [], 0
            batch.append(item)
            used += item.size
    if batch:
        yield _build(batch, splitter, room)


def _split_sentences(
    sentences: Iterable[Sentence], splitter: PieceSplitter, language: Language
) -> Iterator[list[_Item]]:
    tracker = QuoteTracker(language)
    last_speaker = None
    stop: tuple[int, ...] = ()  # after a heading, which the encoder would otherwise read on into the next sentence
    paragraph = speech = speaker_words = 0
    for number, sentence in enumerate(sentences):
        if sentence.opens_paragraph and number:
            paragraph += 1
        quoting = tracker.read(sentence.words, sentence.opens_paragraph)
        pieces = splitter.split_sentence(sentence.words, quoting, language)
        items = []
        for index, text in enumerate(sentence.words):
            speaker = sentence.speakers[index] if sentence.speakers else None
            label: tuple[int, ...] = ()
            if speaker and speaker != last_speaker:
                name = name_words(speaker)
                label = () if not index and has_label(sentence) else splitter.split(f" {' '.join(name)}:")
                last_speaker, speech, speaker_words = speaker, speech + 1, word_bits(name)
            inside, turn, opens, closes = quoting[index]
            tags = (False, None) if sentence.pronouns is None else (True, sentence.pronouns.get(index))
            word = Word(
                *(text, number, len(pieces) - index, inside, turn, text_hash(speaker) if speaker else 0, *tags),
                *(opens, paragraph, speech, speaker_words if speaker else 0, closes),
            )
            items.append(_Item(word, label if index else stop + label, pieces[index]))
        stop = splitter.split(".") if sentence.chapter and "".join(sentence.words[-1:])[-1:].isalnum() else ()
        yield items


def word_bits(words: Iterable[str]) -> int:
    """A set of words, whatever their case, as one number in which each sets two bits."""
    bits = 0
    for word in words:
        code = text_hash(word.lower())
        bits |= 1 << code % 63 | 1 << code // 63 % 63
    return bits


@lru_cache(maxsize=4096)
def text_hash(text: str) -> int:
    """A positive number that is the same in every process, with no table that would grow with the text."""
    return zlib.crc32(text.encode(errors="replace")) + 1


def _build(items: Sequence[_Item], splitter: PieceSplitter, room: int) -> Passage:
    pieces: list[int] = []
    owners: list[int] = []
    for index, item in enumerate(items):
        pieces += item.label + item.pieces
        owners += [-1] * len(item.label) + [index] * len(item.pieces)
    sizes = np.array([len(item.pieces) for item in items])
    before, after = splitter.prefix, splitter.suffix
    windows = [
        Window(
            np.array(before + pieces[start : start + room] + after, np.int64),
            np.array([-1] * len(before) + owners[start : start + room] + [-1] * len(after)),
            sizes,
        )
        for start in range(0, len(pieces), room)
    ]
    return Passage([item.word for item in items], windows)
