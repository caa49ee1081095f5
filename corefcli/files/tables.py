"""CSV and TSV, as spreadsheets save and open them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from corefcli.errors import InputError
from corefcli.files.lines import BOM, MAX_LINE_CHARACTERS

_SEPARATORS = (",", "\t", ";", "|")
_TITLE_LINES = 50  # that may stand above the header
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Table(NamedTuple):
    header: list[str] | None  # None if no row has the wanted column
    rows: Iterator[tuple[int, list[str]]]  # those below it that are not empty, each with its line
    separator: str


def read_table(lines: Iterable[str], column: str, file: str) -> Table:
    """The header is the first row with `column` in it, and shows the separator."""
    lines = (line.removeprefix(BOM) for line in lines)
    usual = "\t" if ".tsv" in file.lower() else ","  # for a table of one column
    opening = list(islice(lines, _TITLE_LINES))
    for index, line in enumerate(opening):
        splits = [(next(csv.reader([line[:10_000]], delimiter=mark), []), mark) for mark in _SEPARATORS]
        if fitting := [(cells, mark) for cells, mark in splits if plain(column) in map(plain, cells)]:
            header, separator = max(fitting, key=lambda item: (len(item[0]), item[1] == usual))
            return Table(header, _rows(chain(opening[index + 1 :], lines), index + 1, separator, file), separator)
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in opening))
    return Table(None, _rows(chain(opening, lines), 0, separator, file), separator)


def plain(heading: str) -> str:
    return heading.strip().casefold()


def _rows(lines: Iterable[str], skipped: int, separator: str, file: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    reader, line = csv.reader(lines, delimiter=separator, strict=True), skipped + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(file, line, f'broken row ({error}); put the cell in quotes, and double each " in it') from None


def format_row(cells: Sequence[object], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerow(cells)
    return text.getvalue()


def as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from taking the cell for a formula."""
    return "'" + cell if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
