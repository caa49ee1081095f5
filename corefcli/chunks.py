"""What readers give and writers take: a document in runs of whole sentences, of which a whole document is just one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from corefcli.describing import Describer
from corefcli.document import Document, Entity, EntityTable
from corefcli.errors import CorefError, InputError
from corefcli.omissions import Omissions


class Chunk(NamedTuple):
    """`document` has the chunk's own sentences and source lines, and counts positions from its first word."""

    document: Document
    first: bool = True
    last: bool = True
    predicted: EntityTable | None = None  # the whole document's entities, if they have just been found

    def table(self) -> EntityTable:
        """An entity keeps its id from chunk to chunk. A file's own entities are read only with the whole document."""
        return Describer(self.document).table() if self.predicted is None else self.predicted


class Gap(NamedTuple):
    """The lines after a document. They come by themselves, because only the next document shows where they end."""

    format: str
    text: str
    fault: InputError | None = None  # of a record that could not be read, to which `text` is the answer


class Resolving(NamedTuple):
    """The choices of resolved text."""

    least_probability: float | None = None  # None replaces only what is sure
    passage_words: int | None = None  # 0 gives a passage for each paragraph, and None the whole text
    edits: bool = False


def _nowhere(name: str, text: str) -> None:
    raise CorefError("this format is several files; name an output file, such as story.ann, or a folder")


class WriteOptions(NamedTuple):
    omissions: Omissions  # to count what the format cannot hold
    tabs: bool = False  # whether a table is TSV
    table: bool = False  # whether the file is named as a table is
    resolving: Resolving = Resolving()
    beside: Callable[[str, str], None] = _nowhere  # writes another file, given its suffix or name, and its text


class Writer(ABC):
    """Turns the chunks that go into one file into its text."""

    def __init__(self, options: WriteOptions) -> None:
        self._options, self._omissions = options, options.omissions
        self._numbers = EntityNumbers()

    @abstractmethod
    def render(self, chunk: Chunk) -> Iterable[str]: ...

    def finish(self) -> Iterable[str]:
        return ()


class EntityNumbers(dict[str, int]):
    """Numbers a document's entities from 0, in the order in which they are written."""

    def assign(self, chunk: Chunk, entities: Iterable[Entity]) -> list[tuple[int, Entity]]:
        if chunk.first:
            self.clear()
        return [(self.setdefault(entity.id, len(self)), entity) for entity in entities]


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
