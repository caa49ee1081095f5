"""Results as tables."""

import logging
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

from corefcli.chunks import Chunk, WriteOptions, Writer
from corefcli.document import Entity, EntityTable
from corefcli.files.tables import TableOutput
from corefcli.language import Language
from corefcli.language.names import parse_name
from corefcli.render.network import CharacterNetwork, people_of
from corefcli.render.quotations import QuotationCollector
from corefcli.render.surface import Surface

logger = logging.getLogger(__name__)


Row = dict[str, object]


class TableWriter(Writer):
    columns: tuple[str, ...]
    keeps_fields = False  # whether the other fields of a document's record follow in each row

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._separator = "\t" if options.tabs else ","
        self._output: TableOutput | None = None

    def rows(self, chunk: Chunk) -> Iterator[Row]:
        if chunk.first:
            self._table, self._chapters = chunk.table(), _Chapters()
        self._chapters.add(chunk)
        fields = self._fields(chunk)
        return (dict(zip(self.columns, cells, strict=True)) | fields for cells in self._cells(chunk, self._table))

    def last_rows(self) -> Iterator[Row]:
        return (dict(zip(self.columns, cells, strict=True)) for cells in self._last_cells())

    def render(self, chunk: Chunk) -> Iterator[str]:
        if self._output is None:
            fields = chunk.document.fields
            self._output = TableOutput(self._separator, self.keeps_fields and bool(fields and fields.may_vary))
            yield self._output.start([*self.columns, *self._fields(chunk)])
        yield from map(self._output.row, self.rows(chunk))

    def finish(self) -> Iterator[str]:
        if self._output:
            yield from map(self._output.row, self.last_rows())
            yield from self._output.finish()

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterable[tuple[object, ...]]:
        return ()

    def _last_cells(self) -> Iterable[tuple[object, ...]]:
        return ()

    def _fields(self, chunk: Chunk) -> Row:
        others = chunk.document.fields.others(exact=True) if self.keeps_fields and chunk.document.fields else {}
        return {"record." * (name in self.columns) + name: value for name, value in others.items()}


class _Chapters:
    def __init__(self) -> None:
        self._starts: list[int] = []  # in words of the document
        self._titles: list[str | None] = [None]
        self._words = 0

    def add(self, chunk: Chunk) -> None:
        sentences = chunk.document.sentences
        starts = list(accumulate((len(each.words) - len(each.empty_nodes) for each in sentences), initial=self._words))
        for start, sentence in zip(starts, sentences, strict=False):
            if sentence.chapter:
                self._starts.append(start)
                self._titles.append(sentence.chapter)
        self.offset, self._words = self._words, starts[-1]

    def at(self, word: int) -> str | None:
        return self._titles[bisect_right(self._starts, word)]


class MentionsWriter(TableWriter):
    columns = ("document", "entity", "name", "type", "text", "start_char", "end_char", "chapter", "probability")
    keeps_fields = True

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterator[tuple[object, ...]]:
        if chunk.first:
            self._characters = 0
        surface = Surface(chunk.document, show_empty_nodes=False)
        numbered, before = self._numbers.assign(chunk, chunk.document.entities), surface.words_before()
        found = [(mention, number, table[entity.id]) for number, entity in numbered for mention in entity.mentions]
        for mention, number, row in sorted(found, key=lambda item: item[0].order):
            start, end = surface.characters(mention.span)
            yield (
                *(chunk.document.key, number, row.name, row.type, surface.text[start:end]),
                *(self._characters + start, self._characters + end),
                self._chapters.at(self._chapters.offset + before[mention.span.start]),
                mention.probability and round(mention.probability, 4),
            )
        self._characters += len(surface.text)


class QuotationsWriter(TableWriter):
    columns = ("document", "speaker", "text", "start_char", "end_char", "chapter")
    keeps_fields = True
    _warned = False

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterator[tuple[object, ...]]:
        if chunk.first:
            self._collector = QuotationCollector()
            if chunk.document.quotations is None and not self._warned:
                self._warned = True
                logger.warning("%s has no speakers; they come from `predict` with a MEIC-DT model", chunk.document.key)
        for each in self._collector.add(chunk):
            speaker = table[each.speaker].name if each.speaker else None
            offsets = each.start_char, each.start_char + len(each.text)
            yield chunk.document.key, speaker, each.text, *offsets, self._chapters.at(each.words.start)


def own_aliases(entity: Entity, language: Language) -> list[str]:
    """A word such as "Sir" would claim every one in the book when a cast is read back."""
    return [each for each in entity.aliases if parse_name(each, language) and each.lower() not in language.addresses]


def _characters(table: EntityTable) -> dict[str, tuple[str, int]]:
    """By id, the commonest first: the name, and how many commoner ones have that name."""
    namesakes: Counter[str] = Counter()
    keys = {}
    for row in sorted((row for row in table.values() if row.is_character), key=lambda row: -row.size):
        keys[row.id] = row.name, namesakes[row.name]
        namesakes[row.name] += 1
    return keys


class CastWriter(TableWriter):
    """Characters of one name in several documents, such as a book's chapters, share a row."""

    columns = ("name", "aliases", "type", "pronouns", "mentions")

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._cast: dict[tuple[str, int], Entity] = {}

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterable[tuple[object, ...]]:
        for id, key in _characters(table).items() if chunk.last else ():
            row, self._language = table[id], chunk.document.language
            if earlier := self._cast.get(key):
                row = replace(earlier, aliases=earlier.aliases + row.aliases, size=earlier.size + row.size)
            self._cast[key] = row
        return ()

    def _last_cells(self) -> Iterator[tuple[object, ...]]:
        for row in sorted(self._cast.values(), key=lambda row: -row.size):
            if (aliases := own_aliases(row, self._language)) or not row.aliases:
                yield row.name, "; ".join(dict.fromkeys((row.name, *aliases))), row.type, row.pronouns, row.size


class NetworkWriter(TableWriter):
    """An edge list. As in the cast, several documents share their characters."""

    columns = ("source", "target", "type", "weight", "paragraphs", "exchanges")

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._paragraphs: Counter[tuple[str, ...]] = Counter()
        self._exchanges: Counter[tuple[str, ...]] = Counter()

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterable[tuple[object, ...]]:
        if chunk.first:
            self._names = {id: f"{name} ({n + 1})" if n else name for id, (name, n) in _characters(table).items()}
            self._network = CharacterNetwork(people_of(table))
        self._network.add(chunk)
        for pair in self._network.pairs() if chunk.last else ():
            names = tuple(sorted(self._names[id] for id in pair))
            self._paragraphs[names] += self._network.paragraphs[pair]
            self._exchanges[names] += self._network.exchanges[pair]
        return ()

    def _last_cells(self) -> Iterator[tuple[object, ...]]:
        for names, weight in (self._paragraphs + self._exchanges).most_common():
            yield *names, "Undirected", weight, self._paragraphs[names], self._exchanges[names]


TABLES: dict[str, type[TableWriter]] = {
    "cast": CastWriter,
    "mentions": MentionsWriter,
    "quotations": QuotationsWriter,
    "network": NetworkWriter,
}
