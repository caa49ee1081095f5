"""A document that can be gone through several times, with only a few of its chunks in memory."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import msgspec

from corefcli.chunks import Chunk, Gap
from corefcli.document import Document, Sentence
from corefcli.files.spool import Spool

CHUNKS_IN_MEMORY = 8


class SpooledDocument:
    def __init__(self, first: Chunk) -> None:
        self.first = first
        self.words = self._spoken = 0
        self._held: list[Chunk] = []
        self._spool = Spool()
        self._places: list[tuple[int, int]] = []
        self._shared: dict[int, object] = {}  # what sources refer to and is no data, such as a record on disk
        self.add(first)

    @property
    def has_speakers(self) -> bool:
        """Whether it is a dialogue as a whole, and no book with one such passage."""
        return 2 * self._spoken > self.words

    def add(self, chunk: Chunk) -> None:
        self.words += chunk.document.word_count
        self._spoken += sum(len(sentence.words) for sentence in chunk.document.sentences if sentence.speakers)
        if len(self._held) < CHUNKS_IN_MEMORY:
            self._held.append(chunk)
            return
        parts = replace(chunk.document, source=None), chunk.document.source, chunk.last
        # Unlike msgspec's own encoders, `json` takes the lone surrogates that a file name may have.
        self._places.append(self._spool.write(json.dumps(msgspec.to_builtins(parts, enc_hook=self._share))))

    def chunks(self) -> Iterator[Chunk]:
        yield from self._held
        kind: Any = tuple[Document, type(self.first.document.source), bool]  # type: ignore[misc]
        for place in self._places:
            stored = json.loads(self._spool.read(*place))
            document, source, last = msgspec.convert(stored, kind, str_keys=True, dec_hook=self._look_up)
            yield Chunk(replace(document, source=source), first=False, last=last)

    def sentences(self) -> Iterator[Sentence]:
        return (sentence for chunk in self.chunks() for sentence in chunk.document.sentences)

    def _share(self, value: object) -> int:
        self._shared[id(value)] = value
        return id(value)

    def _look_up(self, _kind: type, key: int) -> object:
        return self._shared[key]


def spool_documents(items: Iterable[Chunk | Gap]) -> Iterator[SpooledDocument | Gap]:
    """Each document comes as soon as its last chunk has been read."""
    document: SpooledDocument
    for item in items:
        if isinstance(item, Gap):
            yield item
            continue
        if item.first:
            document = SpooledDocument(item)
        else:
            document.add(item)
        if item.last:
            yield document
