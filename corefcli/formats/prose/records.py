"""Reading records."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Document, Fields, Format, Source
from corefcli.errors import InputError
from corefcli.files.lines import BOM, excerpt, whole_lines
from corefcli.files.tables import plain, read_table
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.books import blocks_of_book

TEXT_FIELD = "text"


def read_records(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    lines, opening = whole_lines(fragments), []
    for line in lines:
        opening.append(line)
        if line.removeprefix(BOM).strip():
            break
    is_json = "".join(opening).lstrip(BOM).lstrip().startswith("{")
    records = (_objects if is_json else _rows)(chain(opening, lines), file, options.text_field or TEXT_FIELD)
    for number, fields in records:
        name = fields.values.get(_key_like("id", fields.values) or "", "")
        source = Source(Format.RECORDS, file, number)
        shell = Document(str(name) if isinstance(name, str | int) else "", (), source=source, fields=fields)
        yield from read_blocks(
            blocks_of_book(io.StringIO(fields.values[fields.text_key], newline=""), options.language), shell, options
        )


def looks_like_a_table(opening: Sequence[str]) -> bool:
    """Whether lines that came with no name begin with a header that has a column of text."""
    try:
        table = read_table(opening, TEXT_FIELD, "")
        rows = [cells for line, cells in islice(table.rows, 2) if line < 10] if table.header else []
    except InputError:
        return False
    header = table.header or []
    is_header = len(header) > 1 and all(len(cell) < 40 and not cell.startswith(" ") for cell in header)
    return is_header and bool(rows) and len(rows[0]) == len(header)


def _objects(lines: Iterable[str], file: str, wanted: str) -> Iterator[tuple[int, Fields]]:
    for number, line in enumerate(lines, 1):
        if not (line := line.removeprefix(BOM).strip()):
            continue
        try:
            values = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
            raise InputError(file, number, f"broken JSON ({cause}); each line must be one whole JSON object") from None
        if not isinstance(values, dict):
            raise InputError(file, number, "this is JSON but not an object; each line must be one whole JSON object")
        if (key := _key_like(wanted, values)) is None:
            raise _no_text(file, number, wanted, values)
        if not isinstance(values[key], str):
            raise InputError(file, number, f'{key!r} is {excerpt(json.dumps(values[key]))}; give a string, or ""')
        yield number, Fields(values, key, line=line)


def _rows(lines: Iterable[str], file: str, wanted: str) -> Iterator[tuple[int, Fields]]:
    header, rows, separator = read_table(lines, wanted, file)
    if header is None:
        number, cells = next(rows, (1, []))
        raise _no_text(file, number, wanted, cells)
    named = [plain(heading) for heading in header if plain(heading)]
    if repeated := next((heading for heading in named if named.count(heading) > 1), None):
        raise InputError(file, None, f"two columns are named {excerpt(repeated)}; rename one")
    # Columns with no heading must stay apart, and still look empty.
    keys = [heading if plain(heading) else " " * index for index, heading in enumerate(header)]
    key = _key_like(wanted, keys) or wanted
    for number, cells in rows:
        if len(cells) <= keys.index(key) or any(cell.strip() for cell in cells[len(keys) :]):
            remedy = f"put a cell that holds {separator!r} or a line break in quotes"
            raise InputError(file, number, f"{len(cells)} cells under a header of {len(keys)}; {remedy}")
        yield number, Fields(dict(zip(keys, chain(cells, [""] * len(keys)), strict=False)), key, separator)


def _key_like(wanted: str, keys: Iterable[Any]) -> str | None:
    return min((key for key in keys if plain(key) == plain(wanted)), key=wanted.__ne__, default=None)


def _no_text(file: str, line: int, wanted: str, names: Iterable[str]) -> InputError:
    found = ", ".join(map(excerpt, islice(names, 8))) or "none"
    remedy = "name the field of text with --text-field, or pass --from text if this is prose"
    return InputError(file, line, f"no field is named {wanted!r} (found: {found}); {remedy}")
