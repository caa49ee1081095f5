"""Results as tables."""

import logging
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any

from corefcli.chunks import Chunk, WriteOptions, Writer
from corefcli.document import Entity, EntityTable, Place
from corefcli.files.lines import STANDARD_STREAM, display_name
from corefcli.files.tables import TableOutput
from corefcli.language import Language
from corefcli.language.names import parse_name
from corefcli.render.chapters import ChapterCounts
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
            self._table, self._outline = chunk.table(), _Outline()
        self._outline.add(chunk)
        fields = self._fields(chunk)
        for word, *cells in self._cells(chunk, self._table):
            yield (
                dict(zip(self.columns, cells, strict=True))
                | ({} if word is None else self._outline.place(word))
                | fields
            )

    def render(self, chunk: Chunk) -> Iterator[str]:
        if self._output is None:
            source, sentences = chunk.document.source, chunk.document.sentences[:1]
            is_piped = source is not None and source.file == display_name(STANDARD_STREAM)
            places = [place.kind for each in sentences for place in each.places.values() if self.keeps_fields]
            self._output = TableOutput(self._separator, self.keeps_fields and not is_piped)
            yield self._output.start([*self.columns, *places, *self._fields(chunk)])
        yield from map(self._output.row, self.rows(chunk))

    def finish(self) -> Iterator[str]:
        if self._output:
            yield from self._output.finish()

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterable[tuple[Any, ...]]:
        """Each row's first word in the document or None, and then its cells."""
        return ()

    def _fields(self, chunk: Chunk) -> Row:
        others = chunk.document.fields.others(exact=True) if self.keeps_fields and chunk.document.fields else {}
        return {"record." * (name in self.columns) + name: value for name, value in others.items()}


class _Outline:
    """The chapter, and the page or the time, of each word of a document."""

    def __init__(self) -> None:
        self._chapters: list[tuple[int, str | None]] = [(0, None)]
        self._places: list[tuple[int, Place | None]] = [(0, None)]
        self._words = 0

    def add(self, chunk: Chunk) -> None:
        self.offset = self._words
        for sentence in chunk.document.sentences:
            self._chapters += [(self._words, sentence.chapter)] * bool(sentence.chapter)
            for index, place in sentence.places.items():
                self._places.append((self._words + index - sum(n < index for n in sentence.empty_nodes), place))
            self._words += len(sentence.words) - len(sentence.empty_nodes)

    def chapter(self, word: int) -> str | None:
        return self._chapters[bisect_right(self._chapters, word, key=itemgetter(0)) - 1][1]

    def place(self, word: int) -> Row:
        place = self._places[bisect_right(self._places, word, key=itemgetter(0)) - 1][1]
        return {place.kind: place.value} if place else {}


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
            word = self._outline.offset + before[mention.span.start]
            yield (
                word,
                *(chunk.document.key, number, row.name, row.type, surface.text[start:end]),
                *(self._characters + start, self._characters + end),
                self._outline.chapter(word),
                mention.probability and round(mention.probability, 4),
            )
        self._characters += len(surface.text)


class QuotationsWriter(TableWriter):
    columns = ("document", "speaker", "text", "start_char", "end_char", "chapter", "addressee", "probability")
    keeps_fields = True
    _warned = False

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterator[tuple[object, ...]]:
        if chunk.first:
            self._collector = QuotationCollector()
            if chunk.document.quotations is None and not self._warned:
                self._warned = True
                logger.warning("%s has no speakers; they come from `predict` with a MEIC-DT model", chunk.document.key)
        for each in self._collector.add(chunk):
            speaker, addressee = (id and table[id].name for id in (each.speaker, each.addressee))
            offsets = each.start_char, each.start_char + len(each.text)
            word, chapter = each.words.start, self._outline.chapter(each.words.start)
            yield word, chunk.document.key, speaker, each.text, *offsets, chapter, addressee, each.probability


def own_aliases(entity: Entity, language: Language) -> list[str]:
    """A word such as "Sir" would claim every one in the book when a cast is read back."""
    return [each for each in entity.aliases if parse_name(each, language) and each.lower() not in language.addresses]


def _characters(table: EntityTable) -> dict[str, str]:
    """Their names by id, the commonest first. Those after the first of a name get a number."""
    namesakes: Counter[str] = Counter()
    names = {}
    for row in sorted((row for row in table.values() if row.is_character), key=lambda row: -row.size):
        namesakes[row.name] += 1
        names[row.id] = row.name + f" ({namesakes[row.name]})" * (namesakes[row.name] > 1)
    return names


class CastWriter(TableWriter):
    columns = ("name", "aliases", "type", "pronouns", "mentions", "document")

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterator[tuple[object, ...]]:
        for row in (table[id] for id in (_characters(table) if chunk.last else ())):
            if (aliases := own_aliases(row, chunk.document.language)) or not row.aliases or row.in_cast:
                listed = "; ".join(dict.fromkeys((row.name, *aliases)))
                yield None, row.name, listed, row.type, row.pronouns, row.size, chunk.document.key


class NetworkWriter(TableWriter):
    """An edge list."""

    columns = ("source", "target", "type", "weight", "paragraphs", "exchanges", "document")

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterator[tuple[object, ...]]:
        if chunk.first:
            self._network = CharacterNetwork(people_of(table))
        network, names = self._network, _characters(table) if chunk.last else {}
        network.add(chunk)
        for pair in network.pairs() if chunk.last else ():
            counts = network.paragraphs[pair], network.exchanges[pair]
            yield None, *sorted(names[id] for id in pair), "Undirected", sum(counts), *counts, chunk.document.key


class ChaptersWriter(TableWriter):
    """A row for each character of each chapter."""

    columns = ("document", "number", "chapter", "name", "mentions", "words_spoken")

    def _cells(self, chunk: Chunk, table: EntityTable) -> Iterator[tuple[object, ...]]:
        if chunk.first:
            self._counts = ChapterCounts({row.id for row in table.values() if row.is_character})
        counts, names = self._counts, _characters(table) if chunk.last else {}
        counts.add(chunk)
        for number, title in enumerate(counts.titles if chunk.last else ()):
            for id, name in names.items():
                if any(own := (counts.mentions[number, id], counts.spoken[number, id])):
                    yield None, chunk.document.key, number, title, name, *own


TABLES: dict[str, type[TableWriter]] = {
    "cast": CastWriter,
    "mentions": MentionsWriter,
    "quotations": QuotationsWriter,
    "network": NetworkWriter,
    "chapters": ChaptersWriter,
}
