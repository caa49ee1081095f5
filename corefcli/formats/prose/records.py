"""Reading records."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import Any

from corefcli.chunks import Chunk, Gap
from corefcli.document import ENTITY_TYPES, Document, Fields, Format, Source, Span
from corefcli.errors import InputError
from corefcli.files.lines import BOM, STANDARD_STREAM, StrayLines, display_name, excerpt, whole_lines
from corefcli.files.spool import Spool
from corefcli.files.tables import plain, read_table
from corefcli.formats.annotated.jsonlines.record import BadRecord, Record
from corefcli.formats.annotated.jsonlines.results import exact_values
from corefcli.formats.format import OFFSETS, TEXT_FIELD, ReadOptions
from corefcli.formats.prose.placing import Placer
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.blocks import Block
from corefcli.formats.splitting.books import with_chapters, without_boilerplate

MAX_WHOLE_JSON = 20_000_000  # characters of a file that has no line for each record

_NO_RECORD = re.compile(r'[^{}\[\]"]*')
_TITLE_LINES = 3


def read_records(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk | Gap]:
    lines, opening, titles, first = whole_lines(fragments), [], 0, ""
    for line in lines:
        opening.append(line)
        titles += bool(first := line.removeprefix(BOM).strip())
        if not _NO_RECORD.fullmatch(first) or titles > _TITLE_LINES:
            break
    placer = Placer(file)
    is_whole = bool(re.match(r"\[\s*(\{|$)|\{$", first))
    is_json = is_whole or first.startswith("{")
    if is_whole:
        opening, lines = [], _as_lines(opening, lines, file)
    records = (_objects if is_json else _rows)(chain(opening, lines), file, options.text_field or TEXT_FIELD)
    for number, fields in records:
        if isinstance(fields, Gap):
            if not (options.serves and file == display_name(STANDARD_STREAM)):
                raise fields.fault or AssertionError
            yield fields
            continue
        name = fields.values.get(_key_like("id", fields.values) or "doc_key", "")
        source = Source(Format.RECORDS, file, number)
        shell = Document(str(name) if isinstance(name, str | int) else "", (), source=source, fields=fields)
        own = without_boilerplate(map(Block, io.StringIO(fields.values[fields.text_key], newline="")))
        for chunk in read_blocks(own, shell, options, with_chapters):
            has_own = is_json and options.size is None and OFFSETS in fields.values
            if has_own:
                chunk = chunk._replace(document=_with_own_entities(chunk.document, fields, source, placer))
            yield chunk
    placer.warn()


def _with_own_entities(document: Document, fields: Fields, source: Source, placer: Placer) -> Document:
    chains, types = fields.values.pop(OFFSETS), fields.values.get("types")
    try:
        is_typed = isinstance(types, list) and len(types) == len(chains) and {*types} <= {None, *ENTITY_TYPES}
        kinds = fields.values.pop("types") if is_typed else repeat(None)
        marked = (
            ([[Span(*map(_whole, pair))] for pair in own], type) for own, type in zip(chains, kinds, strict=False)
        )
        document = placer.annotated(document, marked)
    except (TypeError, ValueError):
        message = f"{OFFSETS!r} is not lists of [start, end] in the text's characters; mend or remove it"
        raise InputError(source.file, source.line, message) from None
    fields.values, fields.line = {key: value for key, value in fields.values.items() if key != "doc_key"}, ""
    return document


def _whole(number: Any) -> Any:
    """A table's library may write 8 as 8.0."""
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _as_lines(opening: list[str], rest: Iterator[str], file: str) -> Iterator[str]:
    """A file that is one JSON array, or one object over several lines, as a line for each object."""
    text = io.StringIO()
    for part in chain(opening, rest):
        if text.tell() + text.write(part) > MAX_WHOLE_JSON:
            raise InputError(file, None, f"JSON of over {MAX_WHOLE_JSON:,} characters; give one object on each line")
    try:
        value = json.loads(text.getvalue().removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        cause, line = (error.msg, error.lineno) if isinstance(error, json.JSONDecodeError) else ("too large", None)
        raise InputError(file, line, f"broken JSON ({cause}); mend it, or give one object on each line") from None
    return (json.dumps(each, ensure_ascii=False) for each in (value if isinstance(value, list) else [value]))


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


def _objects(lines: Iterable[str], file: str, wanted: str) -> Iterator[tuple[int, Fields | Gap]]:
    """A faulty line comes as a gap, whose text is the answer to it."""
    strays, has_begun = StrayLines(file), False
    for number, line in enumerate((line.removeprefix(BOM).strip() for line in lines), 1):
        if line and _NO_RECORD.fullmatch(line) and (not has_begun or line == "```"):
            strays.add(number, line)
        elif line:
            has_begun, values = True, dict[str, Any]()
            try:
                yield number, _fields(values := _object(line, file, number), line, wanted, file, number)
            except InputError as fault:
                opening = line[:-1] + ", " if values else "{"
                yield number, Gap(Format.RECORDS, f'{opening}"error": {json.dumps(str(fault))}}}\n', fault)
    strays.warn()


def _object(line: str, file: str, number: int) -> dict[str, Any]:
    try:
        values = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        raise InputError(file, number, f"broken JSON ({cause}); each line must be one whole JSON object") from None
    if not isinstance(values, dict):
        raise InputError(file, number, "this is JSON but not an object; each line must be one whole JSON object")
    return values


def _fields(values: dict[str, Any], line: str, wanted: str, file: str, number: int) -> Fields:
    if (key := _key_like(wanted, values)) is None:
        raise _no_text(file, number, wanted, values)
    if not isinstance(values[key], str):
        raise InputError(file, number, f'{key!r} is {excerpt(json.dumps(values[key]))}; give a string, or ""')
    fields = Fields(values, key, line=line)
    fields.may_vary = file != display_name(STANDARD_STREAM)
    if any(isinstance(value, float | list | dict) for value in values.values()):
        (text := Spool(in_memory=True)).write(line)
        with suppress(BadRecord):
            fields.exact = exact_values(Record(text), {name: name for name in values})
    return fields


def _rows(lines: Iterable[str], file: str, wanted: str) -> Iterator[tuple[int, Fields | Gap]]:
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
    column, remedy = keys.index(key), f"put a cell that holds {separator!r} or a line break in quotes"
    is_spaced, short = any(heading.startswith(" ") for heading in header), 0
    for number, cells in rows:
        if len(cells) <= column or any(cell.strip() for cell in cells[len(keys) :]):
            raise InputError(file, number, f"{len(cells)} cells under a header of {len(keys)}; {remedy}")
        if short and column and " " in cells[0].strip():
            raise InputError(file, short, f"the text seems to go on in the next line; {remedy}")
        if separator != "\t" and not is_spaced and re.match(r" [^\W\d]+ ", "".join(cells[column + 1 : column + 2])):
            raise InputError(file, number, f"the text seems to go on in the next cell; {remedy}")
        short = number * (column + 1 == len(cells) < len(keys) and " " not in cells[0].strip())
        yield number, Fields(dict(zip(keys, chain(cells, [""] * len(keys)), strict=False)), key, separator)


def _key_like(wanted: str, keys: Iterable[Any]) -> str | None:
    return min((key for key in keys if plain(key) == plain(wanted)), key=wanted.__ne__, default=None)


def _no_text(file: str, line: int, wanted: str, names: Iterable[str]) -> InputError:
    found = ", ".join(map(excerpt, islice(names, 8))) or "none"
    remedy = "name the field of text with --text-field, or pass --from text if this is prose"
    return InputError(file, line, f"no field is named {wanted!r} (found: {found}); {remedy}")
