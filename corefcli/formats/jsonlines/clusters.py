"""Gathering mentions, which come in the order of the text, by entity."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any

from corefcli.document import Document, Entity
from corefcli.formats.chunks import Prediction
from corefcli.formats.names import choose_name
from corefcli.formats.spool import no_temporary_space
from corefcli.formats.text.syntax import TextSource

_DECIMALS = 4
_TABLE = """CREATE TABLE mentions (
    entity, place, first, last, start, stop, probability, text, pronoun, PRIMARY KEY (entity, place)
) WITHOUT ROWID"""


class Clusters:
    """One document's mentions, in a database that SQLite moves to a temporary file when it outgrows its cache."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute(_TABLE)
        self._words = self._mentions = 0

    def add(self, document: Document, entities: Iterable[tuple[int, Entity]]) -> None:
        """Take the numbered entities of the next chunk."""
        with _reporting():
            self._database.executemany(f"INSERT INTO mentions VALUES (?{', ?' * 8})", self._rows(document, entities))
        self._words += document.word_count

    def values(
        self, comma: str, ensure_ascii: bool, with_offsets: bool, with_predictions: bool
    ) -> dict[str, Iterator[str]]:
        """The JSON text, in pieces, for each key of the annotation."""
        pair = f"[{{}}{comma}{{}}]"
        values = {"clusters": self._nested("first, last", pair, comma)}
        if with_offsets:
            values["char_clusters"] = self._nested("start, stop", pair, comma)
        if with_predictions:
            values["names"] = self._names(comma, ensure_ascii)
            values["probabilities"] = self._nested("probability", "{}", comma)
        return values

    def close(self) -> None:
        self._database.close()

    def _rows(self, document: Document, entities: Iterable[tuple[int, Entity]]) -> Iterator[tuple[Any, ...]]:
        starts = document.source.starts if isinstance(document.source, TextSource) else None
        words = [word for sentence in document.sentences for word in sentence.words] if starts else []
        for number, entity in entities:
            for mention in entity.mentions:
                first, last = mention.span.start, mention.span.end - 1
                offsets = (starts[first], starts[last] + len(words[last])) if starts else (None, None)
                details: tuple[Any, ...] = (None, None, None)
                if isinstance(mention, Prediction):
                    text = mention.text.encode(errors="replace").decode()  # SQLite refuses a lone surrogate
                    details = mention.probability and round(mention.probability, _DECIMALS), text, mention.pronoun
                self._mentions += 1
                yield number, self._mentions, self._words + first, self._words + last, *offsets, *details

    def _by_entity(self, columns: str) -> Iterator[Iterator[tuple[Any, ...]]]:
        query = f"SELECT entity, {columns} FROM mentions ORDER BY entity, place"
        with _reporting():
            for _, rows in groupby(self._database.execute(query), itemgetter(0)):
                yield (row[1:] for row in rows)

    def _nested(self, columns: str, template: str, comma: str) -> Iterator[str]:
        def item(row: tuple[Any, ...]) -> list[str]:
            return ["null" if row[0] is None else template.format(*row)]

        return _array((_array(map(item, rows), comma) for rows in self._by_entity(columns)), comma)

    def _names(self, comma: str, ensure_ascii: bool) -> Iterator[str]:
        names = (choose_name(rows) for rows in self._by_entity("text, pronoun"))
        return _array(([json.dumps(name, ensure_ascii=ensure_ascii)] for name in names), comma)


def _array(items: Iterable[Iterable[str]], comma: str) -> Iterator[str]:
    yield "["
    for index, pieces in enumerate(items):
        yield comma * bool(index)
        yield from pieces
    yield "]"


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise no_temporary_space(error) from None
