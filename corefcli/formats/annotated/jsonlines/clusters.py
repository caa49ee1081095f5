"""Gathering mentions, which come in the order of the text, by entity."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter

from corefcli.document import Document, Entity
from corefcli.files.database import Database
from corefcli.render.quotations import Quoted

_TABLES = """CREATE TABLE mentions (entity, clusters, char_clusters, probabilities);
CREATE TABLE quotations (start_char, end_char, start, end, probability, speaker, addressee)"""


class Clusters(Database):
    """One document's mentions and quotations. Each gives JSON text in pieces, with `comma` between items."""

    def __init__(self) -> None:
        super().__init__(_TABLES)
        self._words = 0

    def add(self, document: Document, entities: Iterable[tuple[int, Entity]], quotations: Iterable[Quoted]) -> None:
        """Take those of the next chunk."""
        starts = document.layout.starts if document.layout else ()
        words, rows = [word for sentence in document.sentences for word in sentence.words], []
        for number, mention in ((number, mention) for number, entity in entities for mention in entity.mentions):
            first, last = mention.span.start, mention.span.end - 1
            offsets = starts and f"[{starts[first]},{starts[last] + len(words[last])}]"
            probability = "null" if mention.probability is None else str(round(mention.probability, 4))
            rows.append((number, f"[{self._words + first},{self._words + last}]", offsets or "", probability))
        self.insert("mentions", rows)
        self.insert("quotations", map(_row, quotations))
        self._words += len(words)

    def by_entity(self, key: str, comma: str) -> Iterator[str]:
        groups = groupby(self.query(f"SELECT entity, {key} FROM mentions ORDER BY entity, rowid"), itemgetter(0))
        return _array((_array(([item.replace(",", comma)] for _, item in own), comma) for _, own in groups), comma)

    def quotations(self, comma: str, numbers: Mapping[str, int], with_offsets: bool) -> Iterator[str]:
        keys = ["start_char", "end_char"] * with_offsets + ["start", "end", "probability", "speaker", "addressee"]
        rows = self.query(f"SELECT {', '.join(keys)} FROM quotations ORDER BY start")
        items = (dict(zip(keys, (*row[:-2], *map(numbers.get, row[-2:])), strict=True)) for row in rows)
        return _array(([json.dumps(item, separators=(comma, comma.replace(",", ":")))] for item in items), comma)


def _row(each: Quoted) -> tuple[object, ...]:
    return (
        each.start_char,
        each.start_char + len(each.text),
        *each.words,
        each.probability,
        each.speaker,
        each.addressee,
    )


def _array(items: Iterable[Iterable[str]], comma: str) -> Iterator[str]:
    yield "["
    for index, pieces in enumerate(items):
        yield comma * bool(index)
        yield from pieces
    yield "]"
