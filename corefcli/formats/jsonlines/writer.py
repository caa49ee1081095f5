"""Writing jsonlines: a document's own record, that record with new clusters, or a new record."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain

from corefcli.chunks import Chunk, EntityNumbers
from corefcli.document import Document
from corefcli.files.spool import Spool
from corefcli.formats.fitting import as_plain_spans
from corefcli.formats.jsonlines.clusters import Clusters
from corefcli.formats.jsonlines.syntax import KNOWN_KEYS, VERSION, VERSION_KEY, JsonlinesSource, is_annotation
from corefcli.formats.omissions import Omission, Omissions
from corefcli.formats.text.syntax import TextSource


class JsonlinesWriter:
    """A record is written with its last chunk, so that a fault leaves no half of a line in a pipe."""

    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        self._numbers = EntityNumbers()

    def render(self, chunk: Chunk) -> Iterable[str]:
        source = chunk.document.source
        if isinstance(source, JsonlinesSource) and not chunk.document.reannotated:
            return chain([source.before], source.record.text.pieces(), [source.end])
        if chunk.first:
            self._clusters, self._sentences, self._speakers = Clusters(), Spool(), Spool()
        document = as_plain_spans(chunk.document, self._omissions)
        self._clusters.add(document, self._numbers.assign(chunk, document.entities))
        if isinstance(source, JsonlinesSource):
            return self._edited_record(source, chunk) if chunk.last else ()
        self._keep_words(document)
        return self._new_record(chunk) if chunk.last else ()

    def _keep_words(self, document: Document) -> None:
        forms = [sentence.forms for sentence in document.sentences]
        speakers = [
            [speaker or "-" for speaker in sentence.speakers or [None] * len(sentence.words)]
            for sentence in document.sentences
        ]
        for spool, rows in ((self._sentences, forms), (self._speakers, speakers)):
            if rows:
                spool.write(", " * bool(spool.size) + json.dumps(rows, ensure_ascii=False)[1:-1])

    def _new_record(self, chunk: Chunk) -> Iterator[str]:
        with closing(self._clusters):
            values: dict[str, Iterable[str]] = {
                "doc_key": [json.dumps(chunk.document.key, ensure_ascii=False)],
                "sentences": chain("[", self._sentences.pieces(), "]"),
                "speakers": chain("[", self._speakers.pieces(), "]"),
                **self._annotation(chunk, ", ", ensure_ascii=False),
                VERSION_KEY: [str(VERSION)],
            }
            yield from _object(values, " ", ensure_ascii=False)
        yield "\n"

    def _edited_record(self, source: JsonlinesSource, chunk: Chunk) -> Iterator[str]:
        """Other values keep their text, and the new ones follow its spacing and its escapes."""
        text, places = source.record.text, source.record.places
        space = " " * text.read(0, places[next(iter(places))][0]).endswith(" ")
        ensure_ascii = all(piece.isascii() for piece in text.pieces())
        values = {
            key: text.pieces(*place)
            for key, place in places.items()
            if key in KNOWN_KEYS or not is_annotation(key, source.record)
        }
        yield source.before
        with closing(self._clusters):
            values |= self._annotation(chunk, "," + space, ensure_ascii)
            yield from _object(values, space, ensure_ascii)
        yield source.end

    def _annotation(self, chunk: Chunk, comma: str, ensure_ascii: bool) -> dict[str, Iterator[str]]:
        """The JSON text of each key, in pieces. `chunk` is the document's last."""
        document, clusters, predicted = chunk.document, self._clusters, chunk.predicted is not None
        encode = json.JSONEncoder(ensure_ascii=ensure_ascii, separators=(comma, ":")).iterencode
        table = chunk.table() if predicted or any(entity.type for entity in document.entities) else {}
        rows = [table[id] for id in self._numbers.ids()] if table else []
        values = {"clusters": clusters.words(comma)}
        if isinstance(document.source, TextSource):
            values["char_clusters"] = clusters.characters(comma)
        if predicted:
            values["names"] = encode([row.name for row in rows])
        if any(row.type for row in rows) or (document.conventions and not rows):
            values["types"] = encode([row.type for row in rows])
        if predicted:
            values["probabilities"] = clusters.probabilities(comma)
        if document.conventions:
            values["conventions"] = encode(document.conventions)
        return values


def count_extras(chunk: Chunk, omissions: Omissions) -> None:
    """Count what the record holds beyond the document that was read from it."""
    if chunk.first and isinstance(source := chunk.document.source, JsonlinesSource):
        keys, replaced = source.record.places.keys(), chunk.document.reannotated
        read = KNOWN_KEYS if "clusters" in keys else KNOWN_KEYS | {"predicted_clusters"}
        omissions[Omission.KEY] += sum(not (replaced and is_annotation(key, source.record)) for key in keys - read)


def _object(values: Mapping[str, Iterable[str]], space: str, ensure_ascii: bool) -> Iterator[str]:
    for index, (key, pieces) in enumerate(values.items()):
        yield ("," + space if index else "{") + json.dumps(key, ensure_ascii=ensure_ascii) + ":" + space
        yield from pieces
    yield "}"
