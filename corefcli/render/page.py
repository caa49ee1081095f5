"""Writing a page: each document's text as it goes by, and then its chapters, its entities and their network."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from corefcli.chunks import Chunk, Writer
from corefcli.document import Entity, Span
from corefcli.render import html
from corefcli.render.chapters import ChapterCounts
from corefcli.render.charts import network_chart, presence_chart
from corefcli.render.nesting import nest
from corefcli.render.network import CharacterNetwork, people_of
from corefcli.render.surface import Surface
from corefcli.render.tables import own_aliases

# A browser lays out only the blocks in view. One ends with a line, or in a text with few lines, at a space.
_BLOCK_CHARACTERS = 3000
_LONGEST_BLOCK = 20_000
_CHARTED = 60  # characters with a chart of their presence
_IN_NETWORK = 16
_LISTED = 2000
_SAME_TURN_WORDS = 25  # between two quotations of one speaker, who is then named only once
_LEAST_CHAPTER_WORDS = 30  # fewer follow a line of a list of contents
_PARAGRAPH_END = re.compile(r"\n(?:[ \t\r]*\n)+")
_WRAPPED = re.compile(r"(?<=[^\n]{54}[^\n\r])\r?\n(?=\S)")  # a line end that a narrow screen shows as a space
_LINE_END = re.compile(r"\n")


class PageWriter(Writer):
    _numbered = 0  # entities and chapters of earlier documents, so that each number is used once
    _started = False

    def render(self, chunk: Chunk) -> Iterator[str]:
        if not self._started:
            self._started = True
            yield html.page_opening(chunk.document.title or chunk.document.key)
        if chunk.first:
            self._section = _Section(chunk, self._numbered)
            document = chunk.document
            yield html.section_opening(document.title or document.key, "reading", document.language.code)
        yield from self._section.text(chunk)
        if chunk.last:
            yield self._section.closing()
            self._numbered += self._section.numbers_used


class _Section:
    def __init__(self, first: Chunk, first_number: int) -> None:
        self._table, self._provenance = first.table(), first.document.provenance
        self._rows = sorted(self._table.values(), key=lambda row: -row.size)
        self._numbers = {row.id: number for number, row in enumerate(self._rows, first_number)}
        self._first_number = first_number
        characters = [row.id for row in self._rows if row.is_character]
        self._positions = {id: array("I") for id in characters[:_CHARTED]}
        people, self._language = people_of(self._table), first.document.language
        self._network = CharacterNetwork(set([id for id in characters if id in people][:_IN_NETWORK]))
        self._counts = ChapterCounts(set(characters))
        self._chapters: list[tuple[int, str]] = []  # each with its first position
        self._last_speech: tuple[str | None, int] = (None, 0)
        self._words = self._block = 0
        self._direction: str | None = None  # of the open block

    @property
    def numbers_used(self) -> int:
        return max(len(self._rows), len(self._chapters))

    def text(self, chunk: Chunk) -> Iterator[str]:
        surface = Surface(chunk.document, show_empty_nodes=True)
        turns = self._changes_of_direction(surface.text, _PARAGRAPH_END if chunk.document.layout else _LINE_END)
        if self._direction is None:
            self._direction = turns.pop(0, "ltr")
            yield f'<div dir="{self._direction}">'
        depth = position = 0
        for piece in nest(surface.text, self._marks(chunk, surface)):
            if not isinstance(piece, str):
                depth += 1 if piece.opens else -1
                yield html.markup(piece)
                continue
            while not depth and (cut := self._cut(piece, position, turns)) is not None:
                self._direction = turns.pop(position + cut, self._direction)
                yield f'{html.markup(piece[:cut])}</div><div dir="{self._direction}">'
                piece, position, self._block = piece[cut:], position + cut, 0
            self._block, position = self._block + len(piece), position + len(piece)
            yield html.markup(piece)
        self._network.add(chunk)
        self._counts.add(chunk)
        self._words += len(surface.words)

    def closing(self) -> str:
        listed = [row for rank, row in enumerate(self._rows) if row.is_character or (row.size > 1 and rank < _LISTED)]
        alone = len(self._rows) - len(listed)
        remark = "Click one to follow it." + f" Mentioned less, and grey: {alone:,} more." * bool(alone)
        panels = [self._chapter_list(), self._network_panel()]
        panels.append(
            html.entity_list(f"Entities ({len(listed):,})", map(self._entry, listed), remark, searchable=True)
        )
        panels += [html.provenance_panel(self._provenance)] if self._provenance else []
        return "</div>" + html.section_closing(panels, {self._numbers[row.id]: n for n, row in enumerate(listed)})

    def _marks(self, chunk: Chunk, surface: Surface) -> Iterator[tuple[Span, str]]:
        document = chunk.document
        starts = accumulate((len(sentence.words) for sentence in document.sentences), initial=0)
        openers = set()
        for start, sentence in zip(starts, document.sentences, strict=False):
            if sentence.opens_paragraph:
                openers.add(start)
            if sentence.chapter and sentence.words:
                tag = f'<b id="c{self._first_number + len(self._chapters)}" tabindex="-1">'
                yield surface.characters(Span(start, start + len(sentence.words))), tag
                self._chapters.append((self._words + start, sentence.chapter))
        for (start, end), speaker, *_ in document.quotations or ():
            last_speaker, last_end = self._last_speech
            self._last_speech = speaker, self._words + end
            is_new = speaker != last_speaker or start in openers or self._words + start - last_end > _SAME_TURN_WORDS
            if speaker and is_new:
                tag = html.speaker_tag(self._numbers[speaker], self._table[speaker].name)
                yield surface.characters(Span(start, start + 1)), tag
        opening = {surface.starts[start] for start in openers}
        for found in _WRAPPED.finditer(surface.text) if document.layout else ():
            if found.end() not in opening:
                yield Span(*found.span()), "<i>"
        for entity in document.entities:
            for mention in entity.mentions:
                yield from html.mention_marks(surface, mention, self._numbers[entity.id])
                if entity.id in self._positions:
                    self._positions[entity.id].append(self._words + mention.span.start)

    def _changes_of_direction(self, text: str, boundary: re.Pattern[str]) -> dict[int, str]:
        """The paragraphs that run the other way than the one before, by where they start."""
        starts = [0, *(found.end() for found in boundary.finditer(text))]
        changes, current = {}, self._direction
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            if (own := html.direction(text[start:end])) and own != current:
                changes[start if current else 0] = current = own
        return changes

    def _cut(self, text: str, position: int, turns: dict[int, str]) -> int | None:
        """Where in `text` the block ends, if it does."""
        longest = max(0, _LONGEST_BLOCK - self._block)
        full = text.find("\n", max(0, _BLOCK_CHARACTERS - self._block), longest + 1) + 1 or text.find(" ", longest) + 1
        cuts = [start - position for start in turns if position <= start <= position + len(text)] + [full] * bool(full)
        return min(cuts, default=None)

    def _entry(self, row: Entity) -> html.Entry:
        aliases = ", ".join(alias for alias in own_aliases(row, self._language) if alias != row.name)
        chart = presence_chart(self._positions[row.id], self._words) if row.id in self._positions else ""
        return html.Entry(self._numbers[row.id], row.name, f"{row.size:,}", row.type or "", aliases, chart)

    def _chapter_list(self) -> str:
        ends = [*(start for start, _ in self._chapters[1:]), self._words]
        numbered = enumerate(zip(self._chapters, ends, strict=False), self._first_number)
        titles = {number: title for number, ((start, title), end) in numbered if end - start >= _LEAST_CHAPTER_WORDS}
        spoken: dict[int, list[str]] = defaultdict(list)
        for (chapter, id), count in self._counts.spoken.items():
            spoken[self._numbers[id]] += [f"c{self._first_number + chapter - 1}={count}"] * bool(chapter)
        listed = "".join(f'<data id="s{number}" value="{"&amp;".join(own)}"></data>' for number, own in spoken.items())
        return html.chapter_list(titles) + listed if titles else ""

    def _network_panel(self) -> str:
        network = self._network
        weights = network.paragraphs + network.exchanges
        edges = [(self._numbers[first], self._numbers[second], weight) for (first, second), weight in weights.items()]
        if len(edges) < 2:
            return ""
        joined = {id for pair in network.pairs() for id in pair}
        names = {self._numbers[row.id]: row.name for row in self._rows if row.id in joined}
        return html.panel("Network", network_chart(names, edges))
