"""What readers give and writers take: a document in runs of whole sentences, of which a whole document is just one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from corefcli.document import Document, Entity, Format, Mention
from corefcli.formats.recognition import stem_of


class Chunk(NamedTuple):
    """`document` has the chunk's own sentences and source lines, and counts positions from its first word."""

    document: Document
    first: bool = True
    last: bool = True
    predicted: bool = False  # its mentions are `Prediction`s, and an entity keeps its id from chunk to chunk


class Gap(NamedTuple):
    """The lines after a document. They come by themselves, because only the next document shows where they end."""

    format: Format
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction(Mention):
    probability: float | None
    text: str
    pronoun: bool


class EntityNumbers:
    """Numbers a document's entities from 0, in the order in which they are written."""

    def __init__(self) -> None:
        self._numbers: dict[str | int | None, int] = {}

    def assign(self, chunk: Chunk, entities: Iterable[Entity]) -> list[tuple[int, Entity]]:
        if chunk.first:
            self._numbers.clear()
        return [
            (self._numbers.setdefault(entity.id if chunk.predicted else index, len(self._numbers)), entity)
            for index, entity in enumerate(entities)
        ]


class Namer:
    """Names the documents that have no name after their file."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def named(self, chunk: Chunk) -> Document:
        document = chunk.document
        if document.name:
            return document
        stem = stem_of(Path(document.source.file)).strip("<>") if document.source else "document"
        self._counts[stem] += chunk.first
        return replace(document, name=stem if self._counts[stem] == 1 else f"{stem}-{self._counts[stem]}")


def whole_documents(items: Iterable[Chunk | Gap]) -> Iterator[Document]:
    """The documents of chunks that are whole, each with the gap after it."""
    held: Document | None = None
    for item in items:
        if isinstance(item, Chunk):
            if held:
                yield held
            held = item.document
        elif held and held.source:
            yield replace(held, source=replace(held.source, after=item.text))
            held = None
    if held:
        yield held
