"""The headers, columns and brackets of CoNLL-2012 and its dialects."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from corefcli.document import Source

# Files joined with `cat` keep their byte-order marks.
BEGIN = re.compile(r"\ufeff?\s*#\s*begin document", re.IGNORECASE)
END = re.compile(r"\s*#\s*end document", re.IGNORECASE)
NO_MENTION = frozenset({"-", "_", ""})
SPEAKER_COLUMN = 9

_FULL_WIDTH = 12
_PART = re.compile(r"[;)\s]part\s+(\d{1,9})$", re.IGNORECASE)
_BRACKET = re.compile(r"\(([^()|*\s]+)(\))?|([^()|*\s]+)\)|\|")
_OTHER_SEPARATOR = re.compile(r"(?<=\))[-_,;+*/]+|[-_,;+*/]+(?=\()")  # scorer.pl looks only at the brackets
_NUMBERED_BRACKET = re.compile(r"\([\w-]*\d|[\w-]*\d\)")


@dataclass(frozen=True)
class Conll2012Source(Source):
    lines: tuple[str, ...]  # for a file's first document, with the lines before it
    word_lines: tuple[int, ...]  # an index into `lines` for each position
    word_column: int


class Brackets(NamedTuple):
    """The entity ids in one coreference cell."""

    single: tuple[str, ...]
    opening: tuple[str, ...]
    closing: tuple[str, ...]


def parse_header(text: str) -> tuple[str, int | None]:
    """The name and part in what follows `#begin document`."""
    text, part = text.strip(), None
    if found := _PART.search(text):
        text, part = text[: found.start() + 1], int(found[1])
    text = text.rstrip("; \t")
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text, part


def split_columns(line: str) -> list[str]:
    line = line.rstrip("\r\n")
    columns = line.split("\t")
    if len(columns) > 1 and (columns[1] or any(columns[2:]) or " " not in columns[0]):
        return columns
    # Only the plain space separates: a no-break space can be a word, or part of one.
    return [cell for cell in columns[0].split(" ") if cell]


def find_word_column(columns: list[str]) -> int:
    """Where a document has its words, judged from its first line: after the word number, if there is one."""
    numbered = [cell.strip().isdigit() for cell in columns[:-1][:3]] + [False] * 3
    if numbered[2] and (numbered[1] or not numbered[0]):
        return 3
    if numbered[1] and len(columns) > 3:
        return 2
    if numbered[0]:
        return 1
    return 3 if len(columns) >= 5 else max(len(columns) - 2, 0)


def has_speaker(columns: list[str], word_column: int) -> bool:
    return len(columns) >= _FULL_WIDTH and word_column == 3


def find_coreference_column(columns: list[str], word_column: int) -> int | None:
    """The last column, unless that is only a stray tab after the brackets. None if the line ends with the word."""
    last = len(columns) - 1
    if last == word_column:
        return None
    filled = last
    while filled > word_column and not columns[filled].strip():
        filled -= 1
    if word_column < filled < last and _NUMBERED_BRACKET.match(columns[filled]) and parse_cell(columns[filled].strip()):
        return filled
    return last


@lru_cache(maxsize=4096)
def parse_cell(cell: str) -> Brackets | None:
    """None if the cell is not made of brackets. Some dialects put nothing between them."""
    single, opening, closing = [], [], []
    cell, position = _OTHER_SEPARATOR.sub("|", cell), 0
    while position < len(cell):
        found = _BRACKET.match(cell, position)
        if not found:
            return None
        if found[2]:
            single.append(found[1])
        elif found[1]:
            opening.append(found[1])
        elif found[3]:
            closing.append(found[3])
        position = found.end()
    return Brackets(tuple(single), tuple(opening), tuple(closing))
