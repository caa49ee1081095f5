"""Text in which some parts are not to be read as words, and some are headings."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from corefcli.formats.format import ReadOptions
from corefcli.formats.splitting.words import BLOCK_CHARACTERS, Token, split_words


class Block(NamedTuple):
    text: str
    prose: bool = True  # if not, it is markup or the like, and counts as white space
    opens_paragraph: bool = False
    chapter: str | None = None  # the title of the chapter that begins here


def split_blocks(blocks: Iterable[Block], options: ReadOptions) -> Iterator[Token]:
    """The words, which with what is before each still spell all of the text."""
    hidden: deque[tuple[int, str]] = deque()  # each with its offset
    openers: deque[tuple[int, Block]] = deque()

    def fragments() -> Iterator[str]:
        offset = 0
        for block in blocks:
            if block.opens_paragraph or block.chapter:
                openers.append((offset, block))
            if not block.prose:
                hidden.append((offset, block.text))
            for start in range(0, len(block.text), BLOCK_CHARACTERS):
                part = block.text[start : start + BLOCK_CHARACTERS]
                yield part if block.prose else " " * len(part)
            offset += len(block.text)

    for token in split_words(fragments(), options):
        if hidden and hidden[0][0] <= token.start:
            position, pieces = (origin := token.start - len(token.before)), []
            while hidden and hidden[0][0] <= token.start:
                start, text = hidden.popleft()
                pieces += [token.before[position - origin : start - origin], text]
                position = start + len(text)
            token = token._replace(before="".join(pieces) + token.before[position - origin :])
        while openers and openers[0][0] <= token.start:
            token = token._replace(opens_paragraph=True, chapter=openers.popleft()[1].chapter or token.chapter)
        yield token


def title_of(heading: str) -> str:
    return re.sub(r"\s+", " ", heading).strip()[:200]
