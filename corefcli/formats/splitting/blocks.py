"""Text in which some parts are not to be read as words, and some are headings."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from corefcli.document import Place
from corefcli.formats.splitting.words import BLOCK_CHARACTERS, Token, split_words
from corefcli.language import Language


class Block(NamedTuple):
    text: str
    prose: bool = True  # if not, it is markup or the like, and counts as white space
    opens_paragraph: bool = False
    chapter: str | None = None  # the title of the chapter that begins here
    reads_as: str | None = None  # the one character that all of the text stands for, as &euml; does
    place: Place | None = None
    speaker: str | None = None  # of the paragraph that this opens


def split_blocks(blocks: Iterable[Block], language: Language, abbreviations: Iterable[str] = ()) -> Iterator[Token]:
    """The words, whose spellings with what is before each still spell all of the text."""
    spelt: deque[tuple[int, str]] = deque()  # what the tokenizer was shown as one character, by where it was shown
    openers: deque[tuple[int, Block]] = deque()

    def fragments() -> Iterator[str]:
        offset = 0
        for block in blocks:
            shown = block.text if block.prose and not block.reads_as else (block.reads_as or " ") * bool(block.text)
            if block.opens_paragraph or block.chapter or block.place:
                openers.append((offset, block))
            if shown != block.text:
                spelt.append((offset, block.text))
            yield from (shown[start : start + BLOCK_CHARACTERS] for start in range(0, len(shown), BLOCK_CHARACTERS))
            offset += len(shown)

    def restored(shown: str, start: int) -> str:
        pieces, done = [], 0
        while spelt and spelt[0][0] < start + len(shown):
            at, text = spelt.popleft()
            pieces += [shown[done : at - start], text]
            done = at - start + 1
        return "".join(pieces) + shown[done:]

    shift, speaker = 0, None
    for token in split_words(fragments(), language, abbreviations):
        start = token.start
        if shift or (spelt and spelt[0][0] < start + len(token.text)):
            before, spelling = restored(token.before, start - len(token.before)), restored(token.text, start)
            shift += len(before) - len(token.before)
            token = token._replace(before=before, start=start + shift, spelling=spelling * (spelling != token.text))
            shift += len(spelling) - len(token.text)
        while openers and openers[0][0] <= start:
            block = openers.popleft()[1]
            token = token._replace(chapter=block.chapter or token.chapter, place=block.place or token.place)
            if block.opens_paragraph or block.chapter:
                token, speaker = token._replace(opens_paragraph=True), block.speaker
        yield token._replace(speaker=speaker) if speaker else token


def title_of(heading: str) -> str:
    return re.sub(r"\s+", " ", heading).strip()[:200]
