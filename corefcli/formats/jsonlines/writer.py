"""Writing jsonlines: a document's own record, that record with new clusters, or a new record."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain

from corefcli.document import Document
from corefcli.formats.chunks import Chunk, EntityNumbers
from corefcli.formats.fitting import as_plain_spans
from corefcli.formats.jsonlines.clusters import Clusters
from corefcli.formats.jsonlines.syntax import ANNOTATION_KEY, KNOWN_KEYS, VERSION, VERSION_KEY, JsonlinesSource
from corefcli.formats.losses import Loss, Losses
from corefcli.formats.spool import Spool
from corefcli.formats.text.syntax import TextSource


class JsonlinesWriter:
    """A record is written with its last chunk, so that a fault leaves no half of a line in a pipe."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self._numbers = EntityNumbers()

    def render(self, chunk: Chunk) -> Iterable[str]:
        source = chunk.document.source
        if isinstance(source, JsonlinesSource) and not chunk.document.reannotated:
            return chain([source.before], source.record.text.pieces(), [source.end])
        if chunk.first:
            self._clusters, self._sentences, self._speakers = Clusters(), Spool(), Spool()
        document = as_plain_spans(chunk.document, self._losses)
        self._clusters.add(document, self._numbers.assign(chunk, document.entities))
        if isinstance(source, JsonlinesSource):
            return self._edited_record(source, chunk.predicted) if chunk.last else ()
        self._keep_words(document)
        return self._new_record(document, chunk.predicted) if chunk.last else ()

    def _keep_words(self, document: Document) -> None:
        forms = [sentence.forms for sentence in document.sentences]
        speakers = [
            [speaker or "-" for speaker in sentence.speakers or [None] * len(sentence.words)]
            for sentence in document.sentences
        ]
        for spool, rows in ((self._sentences, forms), (self._speakers, speakers)):
            if rows:
                spool.write(", " * bool(spool.size) + json.dumps(rows, ensure_ascii=False)[1:-1])

    def _new_record(self, document: Document, predicted: bool) -> Iterator[str]:
        with closing(self._clusters) as clusters:
            values: dict[str, Iterable[str]] = {
                "doc_key": [json.dumps(document.key, ensure_ascii=False)],
                "sentences": chain("[", self._sentences.pieces(), "]"),
                "speakers": chain("[", self._speakers.pieces(), "]"),
                **clusters.values(", ", False, isinstance(document.source, TextSource), predicted),
                VERSION_KEY: [str(VERSION)],
            }
            yield from _object(values, " ", ensure_ascii=False)
        yield "\n"

    def _edited_record(self, source: JsonlinesSource, predicted: bool) -> Iterator[str]:
        """Other values keep their text, and the new ones follow its spacing and its escapes."""
        text, places = source.record.text, source.record.places
        space = " " * text.read(0, places[next(iter(places))][0]).endswith(" ")
        ensure_ascii = all(piece.isascii() for piece in text.pieces())
        values = {
            key: text.pieces(*place)
            for key, place in places.items()
            if key in KNOWN_KEYS or not ANNOTATION_KEY.search(key)
        }
        yield source.before
        with closing(self._clusters) as clusters:
            values |= clusters.values("," + space, ensure_ascii, False, predicted)
            yield from _object(values, space, ensure_ascii)
        yield source.end


def count_extras(source: JsonlinesSource, losses: Losses, with_coreference: bool) -> None:
    """Count what the record holds beyond the document that was read from it."""
    keys = source.record.places.keys()
    read = KNOWN_KEYS if "clusters" in keys else KNOWN_KEYS | {"predicted_clusters"}
    losses[Loss.KEY] += sum(with_coreference or not ANNOTATION_KEY.search(key) for key in keys - read)


def _object(values: Mapping[str, Iterable[str]], space: str, ensure_ascii: bool) -> Iterator[str]:
    for index, (key, pieces) in enumerate(values.items()):
        yield ("," + space if index else "{") + json.dumps(key, ensure_ascii=ensure_ascii) + ":" + space
        yield from pieces
    yield "}"
