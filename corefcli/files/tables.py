"""CSV and TSV, as spreadsheets save and open them."""

import csv
import io
import json
import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from corefcli.errors import CorefError, InputError
from corefcli.files.lines import BOM, MAX_LINE_CHARACTERS
from corefcli.files.spool import Spool

_SEPARATORS = (",", "\t", ";", "|")
_TITLE_LINES = 50  # that may stand above the header
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[-+]\d++([.,]\d++)?([eE][-+]?\d++)?")
_TABBED_CELL = re.compile(r'(?:^|\t)(?:"((?:[^"]++|"")*+)"(?=\t|\Z)|([^\t]*+))')
_OPEN_CELL = re.compile(r'(?:^|\t)"(?:[^"]++|"")*+\Z')
_MOST_CELL_LINES = 100_000


class Table(NamedTuple):
    header: list[str] | None  # None if no row has the wanted column
    rows: Iterator[tuple[int, list[str]]]  # those below it that are not empty, each with its line
    separator: str


def read_table(lines: Iterable[str], column: str, file: str) -> Table:
    """The header is the first row with `column` in it, and shows the separator."""
    lines = (line.removeprefix(BOM) for line in lines)
    usual = "\t" if ".tsv" in file.lower() else ","  # for a table of one column
    opening = list(islice(lines, _TITLE_LINES))
    found = [(index, own) for index, line in enumerate(opening) if (own := _as_header(line, column, usual))]
    if found:  # a title may be the column's name
        index, (header, separator) = found[0]
        if len(header) > 1 and sum(map(bool, map(plain, header))) == 1 and found[1:] and all(found[1][1][0]):
            index, (header, separator) = found[1]
        rows = _rows(chain(opening[index + 1 :], lines), index + 1, separator, len(header), file)
        return Table(header, rows, separator)
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in opening))
    return Table(None, _rows(chain(opening, lines), 0, separator, 1, file), separator)


def _as_header(line: str, column: str, usual: str) -> tuple[list[str], str] | None:
    splits = [(next(csv.reader([line[:10_000]], delimiter=mark), []), mark) for mark in _SEPARATORS]
    fitting = [(cells, mark) for cells, mark in splits if plain(column) in map(plain, cells)]
    return max(fitting, key=lambda item: (len(item[0]), item[1] == usual), default=None)


def plain(heading: str) -> str:
    return heading.strip().casefold()


def _rows(lines: Iterator[str], skipped: int, separator: str, width: int, file: str) -> Iterator[tuple[int, list[str]]]:
    if separator == "\t":
        yield from (row for row in _tabbed_rows(lines, skipped + 1, width) if any(map(str.strip, row[1])))
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    reader, line = csv.reader(lines, delimiter=separator, strict=True), skipped + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(file, line, f'broken row ({error}); put the cell in quotes, and double each " in it') from None


def _tabbed_rows(lines: Iterator[str], number: int, width: int) -> Iterator[tuple[int, list[str]]]:
    """Most programs write TSV with no quoting. So a line is a row, unless a cell is quoted in full."""
    waiting: deque[str] = deque()
    while first := waiting.popleft() if waiting else next(lines, ""):
        taken, is_open = [first], bool(_OPEN_CELL.search(first))
        while is_open and len(taken) < _MOST_CELL_LINES and (more := waiting.popleft() if waiting else next(lines, "")):
            taken.append(more)
            is_open = '"' not in more.replace('""', "") or bool(_OPEN_CELL.search(more, 1))
            if width > 1 and min(first.count("\t"), more.count("\t")) >= width - 1:
                break
        cells = _TABBED_CELL.findall("".join(taken).rstrip("\r\n"))
        are_rows = width > 1 and all(each.count("\t") >= width - 1 for each in taken[:2])
        if len(taken) > 1 and (are_rows or any("\n" in bare for _, bare in cells)):
            waiting.extendleft(reversed(taken[1:]))
            taken, cells = [first], _TABBED_CELL.findall(first.rstrip("\r\n"))
        yield number, [quoted.replace('""', '"') or bare for quoted, bare in cells]
        number += len(taken)


class TableOutput:
    """Rows under one header. Where later ones may bring more columns, they are held until the end."""

    def __init__(self, separator: str, may_grow: bool) -> None:
        self._separator, self._may_grow = separator, may_grow
        self._header: dict[str, None] = {}
        self._held, self._ends = Spool(), array("Q", [0])

    def start(self, columns: Iterable[str]) -> str:
        self._header = dict.fromkeys(columns)
        return "" if self._may_grow else self._heading()

    def row(self, values: Mapping[str, object]) -> str:
        if (extra := values.keys() - self._header.keys()) and not self._may_grow:
            raise CorefError(f"the field {min(extra)!r} is not in the first record; give the records as a file")
        self._header |= dict.fromkeys(values)
        cells = [as_text(_cell_of(values.get(key))) for key in self._header]
        if self._may_grow:
            self._ends.append(self._held.write(json.dumps(cells))[1])
        return "" if self._may_grow else format_row(cells, self._separator)

    def finish(self) -> Iterator[str]:
        yield self._heading() * self._may_grow
        for cells in (json.loads(self._held.read(*place)) for place in pairwise(self._ends)):
            yield format_row(cells + [None] * (len(self._header) - len(cells)), self._separator)

    def _heading(self) -> str:
        """The mark tells a spreadsheet that this is UTF-8."""
        return BOM + format_row([as_text(key) if key.strip() else "" for key in self._header], self._separator)


def _cell_of(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value


def format_row(cells: Sequence[object], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerow(cells)
    return text.getvalue()


def as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from taking the cell for a formula."""
    is_live = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_live else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
