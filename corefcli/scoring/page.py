"""A page with the key beside the response, and lists of the entities that went wrong."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from corefcli.document import Document
from corefcli.language.entities import Describer
from corefcli.render import html
from corefcli.render.nesting import nest_in_rows
from corefcli.render.surface import Surface
from corefcli.scoring.comparison import Comparison, Overlap, Side
from corefcli.scoring.counts import Scores

_BLOCK_ROWS = 12  # a browser lays out only the blocks in view


class ComparisonPage:
    """Shows only what the rules score. Each sentence of the key has a row."""

    def __init__(self, write: Callable[[str], None], title: str) -> None:
        self._write = write
        self._entities = 0
        write(html.page_opening(title))

    def add(self, key: Document, response: Document, pair: Comparison, scores: Scores) -> None:
        left = _Column(key, pair.key, pair.key_overlap, self._entities)
        right = _Column(response, pair.response, pair.response_overlap, left.numbers.stop)
        self._entities = right.numbers.stop
        lengths = [len(sentence.words) - len(sentence.empty_nodes) for sentence in key.sentences]
        cuts = list(accumulate(lengths[:-1]))
        title = f"{key.key}: CoNLL F1 {scores.conll:.1f}".removeprefix(": ")
        self._write(html.section_opening(title, "comparing") + "<header><span>Key</span><span>Response</span></header>")
        cells = zip(left.cells(cuts, pair, right), right.cells(cuts, pair, left), strict=True)
        rows = [f'<p><span dir="auto">{a}</span><span dir="auto">{b}</span></p>' for a, b in cells]
        for start in range(0, len(rows), _BLOCK_ROWS):
            self._write(f"<div>{''.join(rows[start : start + _BLOCK_ROWS])}</div>")
        kinds = (
            ("Split", left.divided(right), "Key entities that are in several of the response's."),
            ("Merged", right.divided(left), "Response entities that join several of the key's."),
            ("Missed", left.unmatched(), "Key entities with no mention in the response."),
            ("Spurious", right.unmatched(), "Response entities with no mention in the key."),
        )
        lists = [html.entity_list(f"{kind} ({len(entries):,})", entries, what) for kind, entries, what in kinds]
        legend = "<p>A dashed mention is not on the other side. An entity has one colour on both.</p>"
        self._write(html.section_closing([legend, *lists], _ranks(left, right)))


class _Column:
    def __init__(self, document: Document, side: Side, overlap: Overlap, first_number: int) -> None:
        self.surface = Surface(document, show_empty_nodes=True)
        self._describer = Describer(document)
        self.side, self.overlap = side, overlap
        self.numbers = range(first_number, first_number + len(side.chains))
        self.by_size = sorted(range(len(side.chains)), key=lambda entity: -side.sizes[entity])

    def cells(self, cuts: list[int], pair: Comparison, other: "_Column") -> Iterator[str]:
        """The markup of each row. `cuts` count words, as the two sides may differ in sentences and empty nodes."""
        surface = self.surface
        ends = [position + 1 for position, word in enumerate(surface.words) if word]
        starts = [*surface.starts, len(surface.text)]
        places = [starts[ends[min(cut, len(ends)) - 1]] if cut and ends else 0 for cut in cuts]
        marks = []
        for number, chain in zip(self.numbers, self.side.chains, strict=True):
            for placed in chain:
                wrong = pair.counterpart(placed) not in other.side.entity_of
                marks += html.mention_marks(surface, placed.mention, number, wrong)
        for pieces in nest_in_rows(surface.text, marks, [0, *places, len(surface.text)]):
            yield "".join(map(html.markup, pieces)).strip()

    def unmatched(self) -> list[html.Entry]:
        return [self._entry(entity) for entity in self.by_size if not self.overlap[entity]]

    def divided(self, other: "_Column") -> list[html.Entry]:
        """First those with the most mentions outside their largest part."""
        overlap = self.overlap
        entities = [entity for entity in self.by_size if len(overlap[entity]) > 1]
        entities.sort(key=lambda entity: max(overlap[entity].values()) - sum(overlap[entity].values()))
        return [
            self._entry(entity, f" in {len(overlap[entity])}", [other.numbers[part] for part in overlap[entity]])
            for entity in entities
        ]

    def _entry(self, entity: int, note: str = "", related: Sequence[int] = ()) -> html.Entry:
        name = self._describer.row("", (placed.mention for placed in self.side.chains[entity])).name
        return html.Entry(self.numbers[entity], name, f"{self.side.sizes[entity]:,}{note}", related)


def _ranks(key: _Column, response: _Column) -> dict[int, int]:
    """A key entity lends its colour to the largest part of it that has none yet."""
    ranks: dict[int, int] = {}
    for rank, entity in enumerate(key.by_size):
        ranks[key.numbers[entity]] = rank
        parts = [part for part in key.overlap[entity] if response.numbers[part] not in ranks]
        if parts:
            ranks[response.numbers[max(parts, key=key.overlap[entity].__getitem__)]] = rank
    for rank, entity in enumerate(response.by_size, len(key.numbers)):
        ranks.setdefault(response.numbers[entity], rank)
    return ranks
