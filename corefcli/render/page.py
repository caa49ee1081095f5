"""Writing a page: each document's text as it goes by, and then its entities by frequency."""

from collections.abc import Iterator

from corefcli.chunks import Chunk, EntityNumbers, Writer
from corefcli.language.entities import EntityTable
from corefcli.render import html
from corefcli.render.nesting import nest
from corefcli.render.surface import Surface

# A browser lays out only the blocks in view. One ends with a line, or in a text with few lines, at a space.
_BLOCK_CHARACTERS = 3000
_LONGEST_BLOCK = 20_000
_BLOCK = '<div dir="auto">'


class PageWriter(Writer):
    def __init__(self) -> None:
        self._numbers = EntityNumbers()
        self._earlier_entities = 0
        self._started = False

    def render(self, chunk: Chunk) -> Iterator[str]:
        if not self._started:
            self._started = True
            yield html.page_opening(chunk.document.key)
        if chunk.first:
            self._block = 0
            yield html.section_opening(chunk.document.key, "reading") + _BLOCK
        yield from self._text(chunk)
        if chunk.last:
            yield "</div>" + self._entities(chunk.table())
            self._earlier_entities += len(self._numbers.ids())

    def _text(self, chunk: Chunk) -> Iterator[str]:
        surface = Surface(chunk.document, show_empty_nodes=True)
        marks = []
        for number, entity in self._numbers.assign(chunk, chunk.document.entities):
            number += self._earlier_entities
            for mention in entity.mentions:
                marks += html.mention_marks(surface, mention, number)
        depth = 0
        for piece in nest(surface.text, marks):
            if not isinstance(piece, str):
                depth += 1 if piece.opens else -1
            else:
                while not depth and (cut := self._cut(piece)):
                    yield html.markup(piece[:cut]) + "</div>" + _BLOCK
                    piece, self._block = piece[cut:], 0
                self._block += len(piece)
            yield html.markup(piece)

    def _cut(self, text: str) -> int:
        """Where in `text` the block ends, or 0."""
        longest = max(0, _LONGEST_BLOCK - self._block)
        return text.find("\n", max(0, _BLOCK_CHARACTERS - self._block), longest + 1) + 1 or text.find(" ", longest) + 1

    def _entities(self, table: EntityTable) -> str:
        rows = [(number, table[id]) for number, id in enumerate(self._numbers.ids(), self._earlier_entities)]
        rows.sort(key=lambda item: -item[1].mentions)
        entries = [html.Entry(number, row.name, f"{row.mentions:,}") for number, row in rows if row.mentions > 1]
        alone = len(rows) - len(entries)
        remark = "Click one to follow it." + f" Mentioned only once, and grey: {alone:,} more." * bool(alone)
        ranks = {entry.entity: rank for rank, entry in enumerate(entries)}
        return html.section_closing([html.entity_list(f"Entities ({len(entries):,})", entries, remark)], ranks)
