"""Writing CorefUD: a document's own lines, those lines with new coreference, or new lines."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile

from corefcli.chunks import Chunk, WriteOptions, Writer
from corefcli.document import Document, Relation
from corefcli.files.lines import BOM, first_line_end
from corefcli.formats.annotated.corefud import annotation, syntax
from corefcli.formats.annotated.corefud.heads import with_heads
from corefcli.formats.annotated.corefud.ids import EntityIds
from corefcli.formats.annotated.corefud.revising import revised_lines
from corefcli.formats.annotated.corefud.skeleton import skeleton
from corefcli.formats.annotated.fitting import distinct_within_sentences, without_crossing
from corefcli.omissions import Omission
from corefcli.provenance import format_provenance

_COMMENT_OR_ROW = re.compile(r"\ufeff?(#|[\d.-]+\t)")


class CorefudWriter(Writer):
    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._ids = EntityIds()
        self._labels: list[str] = []  # the ids of the document's entities, by number
        self._sentence_numbers = count(1)
        self._declared: str | None = None
        self._started = False

    def render(self, chunk: Chunk) -> list[str]:
        document, source = chunk.document, chunk.document.source
        if isinstance(source, syntax.CorefudSource):
            if document.revised and source.fields:
                revised = replace(source, lines=tuple(revised_lines(document, source, self._ids)))
                lines = self._copied(replace(document, entities=()), revised)
            elif document.reannotated:
                lines = self._annotated(chunk, list(source.lines), source.word_lines, has_trees=True)
            else:
                lines = self._copied(document, source)
        elif document.word_count or not chunk.first:
            lines = self._annotated(chunk, *skeleton(chunk, self._sentence_numbers, self._omissions), has_trees=False)
        else:
            self._omissions[Omission.EMPTY_DOCUMENT] += 1
            return []
        if chunk.first and (document.reannotated or not isinstance(source, syntax.CorefudSource)):
            lines = _with_provenance(lines, document)
        self._started = True
        return ["".join(lines)]

    def _copied(self, document: Document, source: syntax.CorefudSource) -> list[str]:
        lines = list(source.lines)
        if source.fields and "GRP" not in source.fields:
            new_ids = self._ids.keep((entity.id for entity in document.entities if entity.id), source)
            for index in source.word_lines if new_ids else ():
                lines[index] = annotation.with_ids(lines[index], new_ids, syntax.id_field(source.fields) or 0)
        if self._started:
            self._complete_header(document, lines, source.fields)
        self._declared = source.fields or self._declared
        return lines

    def _annotated(self, chunk: Chunk, lines: list[str], word_lines: Sequence[int], has_trees: bool) -> list[str]:
        document = chunk.document
        entities = without_crossing(distinct_within_sentences(document, self._omissions), self._omissions)
        entities = iter(with_heads(document.with_entities(entities)).entities)
        if chunk.first:
            self._labels.clear()
        values = annotation.entity_values(
            replace(entity, id=self._label(number)) for number, entity in self._numbers.assign(chunk, entities)
        )
        relations = self._relations(document)
        for position, index in enumerate(word_lines):
            value = values.get(position)
            lines[index] = annotation.with_entity(lines[index], value, relations[position] if value else ())
        for index, line in enumerate(lines):
            if found := syntax.DECLARATION.match(line):
                lines[index] = line[: found.start(1)] + syntax.STANDARD_FIELDS + line[found.end(1) :]
        if word_lines and chunk.first:
            if not has_trees:
                self._declared = None  # so that each new document can be cut out of the file and read alone
            self._complete_header(document, lines, syntax.STANDARD_FIELDS)
            self._declared = syntax.STANDARD_FIELDS
        return [line for line in lines if not syntax.SALIENT_ENTITIES.match(line)]

    def _relations(self, document: Document) -> dict[int, list[Relation]]:
        """By position, with the ids that are written."""
        found: dict[int, list[Relation]] = defaultdict(list)
        for each in document.relations:
            if each.antecedent in self._numbers and each.anaphor in self._numbers:
                antecedent, anaphor = (self._labels[self._numbers[id]] for id in (each.antecedent, each.anaphor))
                found[each.position].append(each._replace(antecedent=antecedent, anaphor=anaphor))
        return found

    def _label(self, number: int) -> str:
        if number == len(self._labels):
            self._labels.append(self._ids.new())
        return self._labels[number]

    def _complete_header(self, document: Document, lines: list[str], fields: str | None) -> None:
        """Add `# newdoc`, which the official scorer needs, and `# global.Entity`, where they are missing."""
        end = first_line_end(lines)
        newdoc = next((index for index, line in enumerate(lines) if syntax.NEWDOC.match(line)), None)
        if newdoc is None:
            newdoc = next((index for index, line in enumerate(lines) if _COMMENT_OR_ROW.match(line)), 0)
            mark = BOM * lines[newdoc].startswith(BOM)
            lines[newdoc : newdoc + 1] = [f"{mark}# newdoc{end}", lines[newdoc].removeprefix(BOM)]
        if fields not in (None, self._declared) and document.sentences and not _declares_first(lines):
            lines.insert(newdoc + 1, f"# global.Entity = {fields}{end}")


def _with_provenance(lines: list[str], document: Document) -> list[str]:
    """It follows the other comments on the whole document."""
    lines = [line for line in lines if not syntax.PROVENANCE.match(line)]
    opening = list(takewhile(lambda line: "\t" not in line, lines))
    heads = [n for n, line in enumerate(opening) if syntax.NEWDOC.match(line) or syntax.DECLARATION.match(line)]
    if document.provenance and heads and document.sentences:
        lines.insert(heads[-1] + 1, f"# corefcli = {format_provenance(document.provenance)}{first_line_end(lines)}")
    return lines


def _declares_first(lines: list[str]) -> bool:
    """Whether `# global.Entity` comes before any mention."""
    first = next((line for line in lines if syntax.DECLARATION.match(line) or ("\t" in line and "Entity=" in line)), "")
    return bool(syntax.DECLARATION.match(first))
