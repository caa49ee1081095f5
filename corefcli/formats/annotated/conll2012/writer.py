"""Writing CoNLL-2012: a document's own lines, those lines with new brackets, or new lines."""

import re
from collections import defaultdict
from collections.abc import Iterable

from corefcli.chunks import Chunk, WriteOptions, Writer
from corefcli.document import Document, Entity
from corefcli.files.lines import line_end
from corefcli.formats.annotated.conll2012 import syntax
from corefcli.formats.annotated.fitting import as_plain_spans, without_crossing
from corefcli.omissions import Omission, Omissions

_KEY = re.compile(r"(.+)_(0|[1-9][0-9]{0,8})")
# Spaces go too, since most readers of the format split on them.
_SEPARATORS = re.compile(r"[ \t\n\r\v\f\0]")
_PLACEHOLDERS = syntax.NO_MENTION | {"*"}


class Conll2012Writer(Writer):
    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._filler: str | None = None  # what the document puts where there is no bracket

    def render(self, chunk: Chunk) -> list[str]:
        source = chunk.document.source
        if isinstance(source, syntax.Conll2012Source) and not chunk.document.reannotated:
            return ["".join(source.lines)]
        document = as_plain_spans(chunk.document, self._omissions)
        if chunk.predicted is None:  # whoever asks for a prediction in this format expects no types
            self._omissions[Omission.TYPE] += sum(entity.type is not None for entity in chunk.document.entities)
        cells = _cells(self._numbers.assign(chunk, without_crossing(document.entities, self._omissions)))
        if isinstance(source, syntax.Conll2012Source):
            return self._with_cells(source, cells, chunk.first)
        return self._new_lines(chunk._replace(document=document), cells)

    def _with_cells(self, source: syntax.Conll2012Source, cells: dict[int, str], first: bool) -> list[str]:
        lines = list(source.lines)
        parts = [_around_cell(lines[index], source.word_column) for index in source.word_lines]
        if first or self._filler is None:
            self._filler = next((old for _, old, _ in parts if old in syntax.NO_MENTION), None)
        filler = "-" if self._filler is None else self._filler
        for position, (index, (before, old, after)) in enumerate(zip(source.word_lines, parts, strict=True)):
            if cell := cells.get(position, old if old in syntax.NO_MENTION else filler):
                lines[index] = before + cell + after
            elif old:
                lines[index] = before + ("" if "\t" in before else "-") + after
        return lines

    def _new_lines(self, chunk: Chunk, cells: dict[int, str]) -> list[str]:
        document = chunk.document
        name, part = _name_and_part(document)
        label = _SEPARATORS.sub("_", name)
        lines = [f"#begin document ({_SEPARATORS.sub(' ', name)}); part {part:03}\n"] if chunk.first else []
        position = 0
        for sentence in document.sentences:
            for index, form in enumerate(sentence.forms):
                word = self._cell(form)
                speaker = self._cell((sentence.speakers and sentence.speakers[index]) or "-")
                cell = cells.get(position, "-")
                lines.append(f"{label}\t{part}\t{index}\t{word}\t-\t*\t-\t-\t-\t{speaker}\t*\t{cell}\n")
                position += 1
            lines.append("\n")
        return [*lines, "#end document\n"] if chunk.last else lines

    def _cell(self, text: str) -> str:
        cell = _SEPARATORS.sub("_", text) or "_"
        if cell != text:
            self._omissions[Omission.SPELLING] += 1
        return cell


def count_extras(chunk: Chunk, omissions: Omissions) -> None:
    """Count what the lines hold beyond the document that was read from them."""
    source = chunk.document.source
    assert isinstance(source, syntax.Conll2012Source)
    word_lines = set(source.word_lines)
    others = (line for index, line in enumerate(source.lines) if index not in word_lines)
    omissions[Omission.COMMENT] += sum(
        line.startswith("#") and not (syntax.BEGIN.match(line) or syntax.END.match(line)) for line in others
    )
    for index in source.word_lines:
        columns = syntax.split_columns(source.lines[index])
        end = syntax.find_coreference_column(columns, source.word_column)
        if syntax.has_speaker(columns, source.word_column):
            columns[syntax.SPEAKER_COLUMN] = ""
        omissions[Omission.COLUMNS] += not _PLACEHOLDERS.issuperset(columns[source.word_column + 1 : end])


def _name_and_part(document: Document) -> tuple[str, int]:
    if document.part is not None:
        return document.name, document.part
    found = _KEY.fullmatch(document.name)
    return (found[1], int(found[2])) if found else (document.name, 0)


def _cells(entities: Iterable[tuple[int, Entity]]) -> dict[int, str]:
    """The last column of the words that have brackets, by position. Ids are numbers, as scorer.pl requires."""
    spans = [(mention.span, id) for id, entity in entities for mention in entity.mentions]
    spans.sort(key=lambda item: (item[0].start, -item[0].end))
    brackets: dict[int, list[str]] = defaultdict(list)
    for (start, end), id in spans:
        brackets[start].append(f"({id})" if end - start == 1 else f"({id}")
    for (start, end), id in reversed(spans):
        if end - start > 1:
            brackets[end - 1].append(f"{id})")
    return {position: "|".join(items) for position, items in brackets.items()}


def _around_cell(line: str, word_column: int) -> tuple[str, str, str]:
    """A word's line as the text before its coreference cell, the cell, and the text after."""
    columns = syntax.split_columns(line)
    column = syntax.find_coreference_column(columns, word_column)
    end = line_end(line)
    text = line.removesuffix(end)
    if column is None:
        text = text.rstrip("\t")
        return text + ("\t" if "\t" in text else " "), "", end
    cell = columns[column].strip()
    before, _, after = text.rpartition(cell) if cell else (text, "", "")
    return before, cell, after + end
