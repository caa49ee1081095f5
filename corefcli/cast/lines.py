"""A reader's edited table of mentions or of quotations, obeyed row by row."""

import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from corefcli.chunks import Chunk
from corefcli.describing import Describer
from corefcli.document import ENTITY_TYPES, Document, Entity, EntityTable, Mention, Quotation, Span
from corefcli.errors import InputError
from corefcli.files.lines import display_name, excerpt, read_fragments, whole_lines
from corefcli.files.tables import from_text, plain, read_table
from corefcli.formats.writing import Namer
from corefcli.language.names import alias_key
from corefcli.render.surface import Surface

logger = logging.getLogger(__name__)


class _Row(NamedTuple):
    line: int
    cells: Mapping[str, str]


class LineTable(ABC):
    """A table that has most of a document's rows is taken as whole, and the rows that it lacks as deleted."""

    column: str  # that names an entity

    def __init__(self, path: Path) -> None:
        file = self._file = display_name(path)
        table = read_table(whole_lines(read_fragments(path, "utf-8", 'save it as "CSV UTF-8"')), "start_char", file)
        header = [plain(cell) for cell in table.header or ()]
        if missing := next((name for name in ("start_char", "end_char", self.column) if name not in header), None):
            raise InputError(file, None, f"no column is named {missing}; edit a table that corefcli wrote")
        self._rows: dict[str, list[_Row]] = defaultdict(list)  # by document
        for line, cells in table.rows:
            own = dict.fromkeys(header, "") | dict(zip(header, map(from_text, cells), strict=False))
            self._rows[own.get("document", "").strip()].append(_Row(line, own))
        self._namer = Namer()

    def applied_to(self, chunk: Chunk) -> Chunk:
        if not (rows := [*self._rows.pop(self._namer.named(chunk).key, ()), *self._rows.pop("", ())]):
            return chunk
        table, surface = chunk.table(), Surface(chunk.document, show_empty_nodes=False)
        self._names, self._words = _by_name(table), surface.words
        document = self._revised(chunk.document, table, dict(self._placed(rows, surface)))
        return Chunk(document.as_revision_of(chunk.document), predicted=Describer(document).table())

    def check_all_used(self) -> None:
        for name, rows in self._rows.items():
            raise InputError(self._file, rows[0].line, f"the input has no document named {excerpt(name)}; mend the row")

    @abstractmethod
    def _revised(self, document: Document, table: EntityTable, rows: Mapping[Span, _Row]) -> Document: ...

    def _placed(self, rows: Sequence[_Row], surface: Surface) -> Iterator[tuple[Span, _Row]]:
        shown = [position for position, word in enumerate(surface.words) if word]
        starts = {surface.starts[position]: position for position in reversed(shown)}
        ends, seen = {surface.ends[position]: position + 1 for position in shown}, set()
        for row in rows:
            start, end = (_number(row.cells[name]) for name in ("start_char", "end_char"))
            if start == end >= 0:  # a zero
                continue
            if start not in starts or end not in ends or start > end:
                raise self._fault(row, "start_char and end_char are not the start and the end of words; restore them")
            actual, stated = surface.text[start:end], row.cells.get("text", "")
            if _letters(stated) and not _letters(actual).startswith(_letters(stated)):
                raise self._fault(row, f"the text has {excerpt(actual)} there; use the table of this result")
            if (span := Span(starts[start], ends[end])) in seen:
                raise self._fault(row, "an earlier row has the same offsets; delete one of the two")
            seen.add(span)
            yield span, row

    def _is_whole(self, present: Sequence[bool]) -> bool:
        is_whole = 2 * sum(present) > len(present)
        if is_whole and not all(present):
            logger.warning("%s: %d rows were deleted, so what they stood for is gone", self._file, present.count(False))
        return is_whole

    def _fault(self, row: _Row, message: str) -> InputError:
        return InputError(self._file, row.line, message)


class MentionTable(LineTable):
    column = "name"

    def _revised(self, document: Document, table: EntityTable, rows: Mapping[Span, _Row]) -> Document:
        """Mentions that get a new name become an entity of that name."""
        ids = [each.id for each in document.entities]
        entities = {id: replace(row, mentions=()) for id, row in table.items()}
        old = {mention.span: (mention, each.id) for each in document.entities for mention in each.mentions}
        is_whole = self._is_whole([span in rows for span in old if any(self._words[slice(*span)])])
        chains: dict[str, list[Mention]] = defaultdict(list)
        corrected, types = set(), {}
        for span in sorted(old.keys() | rows.keys()):
            mention, before = old.get(span, (Mention((span,)), None))
            if span not in rows:
                id = None if is_whole and any(self._words[slice(*span)]) else before
            elif id := self._owner(rows[span], before, ids, entities):
                if (type := plain(rows[span].cells.get("type", ""))) and type != (before and table[before].type):
                    if type not in ENTITY_TYPES:
                        raise self._fault(
                            rows[span], f"the type {excerpt(type)} is not one of {', '.join(ENTITY_TYPES)}"
                        )
                    types[id] = type
                elif id not in table and not entities[id].type:
                    entities[id] = replace(entities[id], type=before and table[before].type)
            if id != before:
                corrected.add(span)
            if id:
                chains[id].append(mention if id == before else replace(mention, probability=None))
        owners = {mention.span: id for id, own in chains.items() for mention in own}
        heirs = {id: owners.get(span) for span, (_, id) in old.items() if id not in chains}
        quotations = document.quotations and tuple(q.mapped(lambda id: heirs.get(id, id)) for q in document.quotations)
        kept = (
            replace(entities[id], mentions=tuple(own), type=types.get(id, entities[id].type))
            for id, own in chains.items()
        )
        return replace(document.with_entities(kept), quotations=quotations, corrected=frozenset(corrected))

    def _owner(self, row: _Row, before: str | None, ids: Sequence[str], entities: dict[str, Entity]) -> str | None:
        """Whichever of the two cells was changed decides. With the name emptied, the mention is none."""
        name, cell = row.cells["name"].strip(), row.cells.get("entity", "").strip()
        if cell and _number(cell) < 0:
            raise self._fault(row, f"the entity {excerpt(cell)} is no number; give one, or change the name instead")
        numbered = (ids[_number(cell)] if _number(cell) < len(ids) else f"entity {_number(cell)}") if cell else None
        is_renamed = not before or alias_key(name) != alias_key(entities[before].name)
        if (
            numbered
            and numbered != before
            and (not is_renamed or not name or self._names.get(alias_key(name), numbered) == numbered)
        ):
            return entities.setdefault(numbered, Entity((), numbered, name=name * is_renamed)).id
        if not is_renamed or not name:
            return before if name else None
        id = self._names.get(alias_key(name), f"name {alias_key(name)}")
        return entities.setdefault(id, Entity((), id, name=name)).id


class QuotationTable(LineTable):
    column = "speaker"

    def _revised(self, document: Document, table: EntityTable, rows: Mapping[Span, _Row]) -> Document:
        old = {each.span: each for each in document.quotations or ()}
        found = {} if self._is_whole([span in rows for span in old]) else dict(old)
        for span, row in rows.items():
            before = old.get(span, Quotation(span, None))
            speaker = self._person(row, "speaker", before.entity, table)
            addressee = self._person(row, "addressee", before.addressee, table)
            probability = before.probability if speaker == before.entity else None
            found[span] = Quotation(span, speaker, probability, addressee=None if addressee == speaker else addressee)
        spans = sorted(found)
        for first, second in pairwise(spans):
            if first.end > second.start:
                raise self._fault(
                    rows.get(second) or rows[first], "it overlaps another quotation; delete one of the two"
                )
        entities = (replace(table[each.id], mentions=each.mentions) for each in document.entities if each.mentions)
        return replace(document.with_entities(entities), quotations=tuple(found[span] for span in spans))

    def _person(self, row: _Row, column: str, before: str | None, table: EntityTable) -> str | None:
        if column not in row.cells:
            return before
        if not (name := row.cells[column].strip()):
            return None
        if before and alias_key(name) == alias_key(table[before].name):
            return before
        if alias_key(name) not in self._names:
            raise self._fault(row, f"no one is called {excerpt(name)}; give a name or an alias from the cast")
        return self._names[alias_key(name)]


def _by_name(table: EntityTable) -> dict[str, str]:
    """A name counts before an alias, and of several entities the largest."""
    rows = sorted(table.values(), key=lambda row: row.size)
    return {alias_key(each): row.id for row in rows for each in row.aliases} | {alias_key(r.name): r.id for r in rows}


def _number(cell: str) -> int:
    """As a spreadsheet may write it. -1 if it is none."""
    digits = "".join(cell.strip().removesuffix(".0").replace(",", "").split())
    return int(digits) if digits.isdecimal() and len(digits) < 12 else -1


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, alias_key(text)))
