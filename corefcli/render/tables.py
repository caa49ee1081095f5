"""Results as tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from corefcli.chunks import Chunk, Writer
from corefcli.files.lines import BOM
from corefcli.files.tables import as_text, format_row
from corefcli.language.entities import EntityRow


class TableWriter(Writer):
    columns: tuple[str, ...]

    def __init__(self, tabs: bool) -> None:
        self._separator = "\t" if tabs else ","
        self._begun = False

    def rows(self, chunk: Chunk) -> Iterable[Sequence[object]]:
        return ()

    def last_rows(self) -> Iterable[Sequence[object]]:
        return ()

    def render(self, chunk: Chunk) -> Iterator[str]:
        if not self._begun:
            self._begun = True
            yield BOM + format_row(self.columns, self._separator)  # the mark tells a spreadsheet that this is UTF-8
        yield from self._lines(self.rows(chunk))

    def finish(self) -> Iterator[str]:
        return self._lines(self.last_rows())

    def _lines(self, rows: Iterable[Sequence[object]]) -> Iterator[str]:
        return (format_row([as_text(cell) for cell in row], self._separator) for row in rows)


class CastWriter(TableWriter):
    """Characters of one name in several documents, such as a book's chapters, share a row."""

    columns = ("name", "aliases", "type", "pronouns", "mentions")

    def __init__(self, tabs: bool) -> None:
        super().__init__(tabs)
        self._characters: dict[tuple[str, int], EntityRow] = {}

    def rows(self, chunk: Chunk) -> Iterable[Sequence[object]]:
        namesakes: dict[str, int] = {}
        for row in sorted(chunk.table().values(), key=lambda row: -row.mentions) if chunk.last else ():
            if row.is_character:
                key = row.name, namesakes.setdefault(row.name, 0)
                namesakes[row.name] += 1
                if earlier := self._characters.get(key):
                    row = replace(
                        earlier, aliases=earlier.aliases + row.aliases, mentions=earlier.mentions + row.mentions
                    )
                self._characters[key] = row
        return ()

    def last_rows(self) -> Iterable[Sequence[object]]:
        for row in sorted(self._characters.values(), key=lambda row: -row.mentions):
            yield row.name, "; ".join(dict.fromkeys((row.name, *row.aliases))), row.type, row.pronouns, row.mentions
