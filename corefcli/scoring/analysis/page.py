"""A page with the key beside the response, and lists of the entities that went wrong."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from corefcli.describing import Describer
from corefcli.document import Document, Entity, Span
from corefcli.render import html
from corefcli.render.nesting import nest_in_rows
from corefcli.render.surface import Surface
from corefcli.scoring.matching.comparison import Comparison, Overlap, Side
from corefcli.scoring.metrics.counts import Scores
from corefcli.scoring.settings import Match

_BLOCK_ROWS = 12  # a browser lays out only the blocks in view
_MATCHES = {
    Match.EXACT: "Two mentions match if they have the same words.",
    Match.PARTIAL: "A response's mention matches a key's if it lies within it and has its head.",
    Match.HEAD: "Two mentions match if they have the same head, which is underlined.",
}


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
        rows = [f"<p>{a}{b}</p>" for a, b in cells]
        for start in range(0, len(rows), _BLOCK_ROWS):
            self._write(f"<div>{''.join(rows[start : start + _BLOCK_ROWS])}</div>")
        kinds = (
            ("Split", left.divided(), "Key entities that are in several of the response's."),
            ("Merged", right.divided(), "Response entities that join several of the key's."),
            ("Missed", left.unmatched(), "Key entities with no mention in the response."),
            ("Spurious", right.unmatched(), "Response entities with no mention in the key."),
        )
        lists = [html.entity_list(f"{kind} ({len(entries):,})", entries, what) for kind, entries, what in kinds]
        legend = (
            "<p>A dashed mention has no match on the other side, and a dotted one's match is in another entity than "
            f"most of its own. An entity has one colour on both sides. {_MATCHES[pair.match]}</p>"
        )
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
        marks: list[tuple[Span, str]] = []
        heads: set[int] = set()
        for entity, chain in enumerate(self.side.chains):
            main = max(self.overlap[entity], key=self.overlap[entity].__getitem__, default=None)
            for placed in chain:
                partner = other.side.entity_of.get(pair.counterpart(placed))
                fault = "wrong" if partner is None else "" if partner == main else "misplaced"
                shared = None if partner is None else min(placed.id, pair.counterpart(placed))
                marks += html.mention_marks(surface, placed.mention, self.numbers[entity], fault, shared)
                if pair.match is Match.HEAD and placed.size > 1:
                    head = placed.mention.span.start if placed.mention.head is None else placed.mention.head
                    heads.add(head)
        marks += [(surface.characters(Span(head, head + 1)), "<u>") for head in sorted(heads)]
        for pieces in nest_in_rows(surface.text, marks, [0, *places, len(surface.text)]):
            own = list(pieces)
            way = html.direction("".join(piece for piece in own if isinstance(piece, str))) or "ltr"
            yield f'<span dir="{way}">{"".join(map(html.markup, own)).strip()}</span>'

    def unmatched(self) -> list[html.Entry]:
        return [self._entry(entity) for entity in self.by_size if not self.overlap[entity]]

    def divided(self) -> list[html.Entry]:
        """First those with the most mentions outside their largest part."""
        overlap = self.overlap
        entities = [entity for entity in self.by_size if len(overlap[entity]) > 1]
        entities.sort(key=lambda entity: max(overlap[entity].values()) - sum(overlap[entity].values()))
        return [self._entry(entity, f" in {len(overlap[entity])}") for entity in entities]

    def _entry(self, entity: int, note: str = "") -> html.Entry:
        name = self._describer.describe(Entity(tuple(placed.mention for placed in self.side.chains[entity]))).name
        return html.Entry(self.numbers[entity], name, f"{self.side.sizes[entity]:,}{note}")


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
