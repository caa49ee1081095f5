"""Finding the chapters of a plain text, and Project Gutenberg's header and licence around it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from corefcli.formats.splitting.blocks import Block, title_of
from corefcli.language import Language

_HEADER_LINES = 1000
_START = re.compile(r"\W*START OF (THE|THIS) PROJECT GUTENBERG|\*END\*? ?THE SMALL PRINT", re.IGNORECASE)
_END = re.compile(r"\W*END OF (THE |THIS )?PROJECT GUTENBERG", re.IGNORECASE)

_LONGEST_HEADING = 100
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"


def without_boilerplate(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each block is a line or a paragraph."""
    blocks = iter(blocks)
    opening = list(islice(blocks, _HEADER_LINES))
    start = next((number for number, block in enumerate(opening, 1) if _START.match(block.text)), 0)
    has_ended = False
    for index, block in enumerate(chain(opening, blocks)):
        has_ended = has_ended or (index >= start and bool(_END.match(block.text)))
        yield Block(block.text, prose=False) if index < start or has_ended else block


def blocks_of_book(lines: Iterable[str], language: Language) -> Iterator[Block]:
    held: list[str] = []  # the beginning of a paragraph, while it may still be a heading
    in_paragraph = False
    for line in without_boilerplate(map(Block, lines)):
        if not line.prose or line.text.isspace():
            yield from (_block_of(held, language), line)
            held, in_paragraph = [], False
        elif in_paragraph or len(held) == 2 or len(line.text) > _LONGEST_HEADING:
            yield Block("".join(held) + line.text)
            held, in_paragraph = [], True
        else:
            held.append(line.text)
    yield _block_of(held, language)


def _block_of(lines: list[str], language: Language) -> Block:
    """A heading is a paragraph of its own, with its title on the same line or the next. Two are a list of contents."""
    found = [bool(_heading(language).fullmatch(line.strip())) for line in lines]
    text = "".join(lines)
    return Block(text, chapter=title_of(text) if found in ([True], [True, False]) else None)


@cache
def _heading(language: Language) -> re.Pattern[str]:
    lists = language.chapters, language.numbers, language.sections
    chapter, number, section = (f"(?i:{'|'.join(own) or '(?!)'})" for own in lists)
    return re.compile(
        rf"(?=[A-Z])(?:{chapter} +(?:\d+|{_ROMAN}|{number})(?:\W+[^a-z\s].*|\W*)|{section}\.?)"
        rf"|(?:{_ROMAN}|\d{{1,3}})\.?|{_ROMAN}\.? +[A-Z][^a-z]+"
    )
