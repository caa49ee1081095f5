"""A document's quotations with their text, which may run on from one chunk to the next."""

from collections.abc import Iterator
from dataclasses import dataclass

from corefcli.chunks import Chunk
from corefcli.document import Span
from corefcli.render.surface import Surface


@dataclass
class Quoted:
    speaker: str | None  # an entity's id
    addressee: str | None
    probability: float | None
    words: Span  # counted through the document, without empty nodes
    start_char: int
    text: str = ""


class QuotationCollector:
    def __init__(self) -> None:
        self._open: list[tuple[Quoted, int]] = []  # each with its end, counted from the next chunk's first position
        self._words = self._characters = 0

    def add(self, chunk: Chunk) -> Iterator[Quoted]:
        """Take the next chunk, and give the quotations that end in it."""
        if chunk.first:
            self._words = self._characters = 0
        surface = Surface(chunk.document, show_empty_nodes=False)
        before, size = surface.words_before(), len(surface.words)
        parts = [(quoted, 0, end) for quoted, end in self._open]
        for (start, end), speaker, probability, _, addressee in chunk.document.quotations or ():
            words = Span(self._words + before[start], 0)
            rounded = probability and round(probability, 4)
            quoted = Quoted(speaker, addressee, rounded, words, self._characters + surface.starts[start])
            parts.append((quoted, surface.starts[start], end))
        self._open = []
        for quoted, start_char, end in parts:
            if end > size:
                quoted.text += surface.text[start_char:]
                self._open.append((quoted, end - size))
            else:
                quoted.text += surface.text[start_char : surface.ends[end - 1]]
                quoted.words = Span(quoted.words.start, self._words + before[end])
                yield quoted
        self._words, self._characters = self._words + before[-1], self._characters + len(surface.text)
