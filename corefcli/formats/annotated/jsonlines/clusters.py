"""Gathering mentions, which come in the order of the text, by entity."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, starmap
from operator import itemgetter
from typing import Any

from corefcli.document import Document, Entity
from corefcli.files.database import Database
from corefcli.render.quotations import Quoted

_DECIMALS = 4
_TABLE = """CREATE TABLE mentions (
    entity, place, first, last, start, stop, probability, PRIMARY KEY (entity, place)
) WITHOUT ROWID;
CREATE TABLE quotations (speaker, first, end, start, stop)"""


class Clusters(Database):
    """One document's mentions."""

    def __init__(self) -> None:
        super().__init__(_TABLE)
        self._words = self._mentions = 0

    def add(self, document: Document, entities: Iterable[tuple[int, Entity]]) -> None:
        """Take the numbered entities of the next chunk."""
        self.insert("mentions", self._rows(document, entities))
        self._words += document.word_count

    def add_quotations(self, quotations: Iterable[Quoted]) -> None:
        rows = ((each.speaker, *each.words, each.start_char, each.start_char + len(each.text)) for each in quotations)
        self.insert("quotations", rows)

    def quotations(self, comma: str, ids: Sequence[str], with_offsets: bool) -> Iterator[str]:
        numbers = {id: number for number, id in enumerate(ids)}

        def item(speaker: str, first: int, end: int, start: int, stop: int) -> list[str]:
            offsets = {"start_char": start, "end_char": stop} if with_offsets else {}
            fields = {**offsets, "start": first, "end": end, "speaker": numbers.get(speaker)}
            return [json.dumps(fields, separators=(comma, comma.replace(",", ":")))]

        return _array(starmap(item, self.query("SELECT * FROM quotations ORDER BY first")), comma)

    def words(self, comma: str) -> Iterator[str]:
        """JSON text, in pieces: for each entity, the first and last word of each mention."""
        return self._nested("first, last", f"[{{}}{comma}{{}}]", comma)

    def characters(self, comma: str) -> Iterator[str]:
        return self._nested("start, stop", f"[{{}}{comma}{{}}]", comma)

    def probabilities(self, comma: str) -> Iterator[str]:
        return self._nested("probability", "{}", comma)

    def _rows(self, document: Document, entities: Iterable[tuple[int, Entity]]) -> Iterator[tuple[Any, ...]]:
        starts = document.layout.starts if document.layout else None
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
