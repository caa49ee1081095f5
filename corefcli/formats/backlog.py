"""A queue of chunks that keeps only a few of them in memory."""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar, cast

from corefcli.document import EmptyNode, Pronoun, Sentence
from corefcli.formats.chunks import Chunk
from corefcli.formats.spool import Spool

CHUNKS_IN_MEMORY = 8

T = TypeVar("T")


class _Stored(NamedTuple):
    shell: Chunk  # without its sentences, and its source's tuples of lines and numbers
    spool: Spool
    place: tuple[int, int]


class Backlog(Generic[T]):
    """First in, first out. Items other than chunks are taken to be small."""

    def __init__(self) -> None:
        self._items: deque[T | _Stored] = deque()
        self._spool = Spool()

    def put(self, item: T) -> None:
        if not self._items:
            self._spool = Spool()
        is_surplus = len(self._items) >= CHUNKS_IN_MEMORY
        self._items.append(_store(item, self._spool) if is_surplus and isinstance(item, Chunk) else item)

    def drain(self) -> Iterator[T]:
        while self._items:
            item = self._items.popleft()
            yield cast(T, _restore(item)) if isinstance(item, _Stored) else item


def _store(chunk: Chunk, spool: Spool) -> _Stored:
    document, source = chunk.document, chunk.document.source
    bulk = {name: value for name, value in vars(source).items() if isinstance(value, tuple)} if source else {}
    rows = [
        (
            s.words,
            s.speakers,
            [(i, node.id, node.deps) for i, node in s.empty_nodes.items()],
            list(s.escapes.items()),
            s.pronouns,
            s.opens_paragraph,
        )
        for s in document.sentences
    ]
    emptied: dict = dict.fromkeys(bulk, ())
    shell = replace(document, sentences=(), source=source and replace(source, **emptied))
    return _Stored(chunk._replace(document=shell), spool, spool.write(json.dumps([rows, bulk])))


def _restore(stored: _Stored) -> Chunk:
    rows, bulk = json.loads(stored.spool.read(*stored.place))
    sentences = tuple(
        Sentence(
            tuple(words),
            speakers and tuple(speakers),
            {index: EmptyNode(id, tuple(map(tuple, deps))) for index, id, deps in nodes},
            dict(escapes),
            pronouns and {int(index): Pronoun(value) for index, value in pronouns.items()},
            opens_paragraph,
        )
        for words, speakers, nodes, escapes, pronouns, opens_paragraph in rows
    )
    document = stored.shell.document
    filled: dict = {name: tuple(value) for name, value in bulk.items()}
    source = document.source and replace(document.source, **filled)
    return stored.shell._replace(document=replace(document, sentences=sentences, source=source))
