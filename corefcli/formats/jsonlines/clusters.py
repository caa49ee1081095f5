"""Gathering mentions, which come in the order of the text, by entity."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from corefcli.document import Document, Entity
from corefcli.files.database import Database
from corefcli.formats.text.syntax import TextSource

_DECIMALS = 4
_TABLE = """CREATE TABLE mentions (
    entity, place, first, last, start, stop, probability, PRIMARY KEY (entity, place)
) WITHOUT ROWID"""


class Clusters(Database):
    """One document's mentions."""

    def __init__(self) -> None:
        super().__init__(_TABLE)
        self._words = self._mentions = 0

    def add(self, document: Document, entities: Iterable[tuple[int, Entity]]) -> None:
        """Take the numbered entities of the next chunk."""
        self.insert("mentions", self._rows(document, entities))
        self._words += document.word_count

    def words(self, comma: str) -> Iterator[str]:
        """JSON text, in pieces: for each entity, the first and last word of each mention."""
        return self._nested("first, last", f"[{{}}{comma}{{}}]", comma)

    def characters(self, comma: str) -> Iterator[str]:
        return self._nested("start, stop", f"[{{}}{comma}{{}}]", comma)

    def probabilities(self, comma: str) -> Iterator[str]:
        return self._nested("probability", "{}", comma)

    def _rows(self, document: Document, entities: Iterable[tuple[int, Entity]]) -> Iterator[tuple[Any, ...]]:
        starts = document.source.starts if isinstance(document.source, TextSource) else None
        words = [word for sentence in document.sentences for word in sentence.words] if starts else []
        for number, entity in entities:
            for mention in entity.mentions:
                first, last = mention.span.start, mention.span.end - 1
                offsets = (starts[first], starts[last] + len(words[last])) if starts else (None, None)
                probability = mention.probability and round(mention.probability, _DECIMALS)
                self._mentions += 1
                yield number, self._mentions, self._words + first, self._words + last, *offsets, probability

    def _by_entity(self, columns: str) -> Iterator[Iterator[tuple[Any, ...]]]:
        query = f"SELECT entity, {columns} FROM mentions ORDER BY entity, place"
        return ((row[1:] for row in rows) for _, rows in groupby(self.query(query), itemgetter(0)))

    def _nested(self, columns: str, template: str, comma: str) -> Iterator[str]:
        def item(row: tuple[Any, ...]) -> list[str]:
            return ["null" if row[0] is None else template.format(*row)]

        return _array((_array(map(item, rows), comma) for rows in self._by_entity(columns)), comma)


def _array(items: Iterable[Iterable[str]], comma: str) -> Iterator[str]:
    yield "["
    for index, pieces in enumerate(items):
        yield comma * bool(index)
        yield from pieces
    yield "]"
