"""From mentions that are given by their characters to mentions of a document's words."""

import logging
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

from corefcli.document import Document, Entity, Mention, Span, join_adjacent
from corefcli.render.surface import Surface

logger = logging.getLogger(__name__)

Marked = tuple[Iterable[Sequence[Span]], str | None]  # an entity's mentions, each in parts, and its type


class Placer:
    """For one file. A mention is the words that its characters touch."""

    def __init__(self, file: str) -> None:
        self._file, self._counts = file, Counter[str]()

    def annotated(self, document: Document, marked: Iterable[Marked]) -> Document:
        """Raises ValueError for a span that is not within the text."""
        surface = Surface(document, show_empty_nodes=False)
        entities = []
        for spans, type in marked:
            found = [mention for parts in spans if (mention := self._mention(parts, surface))]
            if mentions := sorted(set(found), key=lambda each: each.parts):
                self._counts["fell on the same words as another, and became one with it"] += len(found) - len(mentions)
                entities.append(Entity(tuple(mentions), type=type))
        return document.with_entities(sorted(entities, key=lambda each: each.mentions[0].order))

    def _mention(self, parts: Sequence[Span], surface: Surface) -> Mention | None:
        if not all(type(start) is type(end) is int and 0 <= start < end <= len(surface.text) for start, end in parts):
            raise ValueError
        spans = (Span(bisect_right(surface.ends, a), bisect_left(surface.starts, b)) for a, b in sorted(parts))
        if not (words := join_adjacent(span for span in spans if span.start < span.end)):
            self._counts["have no word, and were left out"] += 1
            return None
        (start, _), (_, end) = min(parts), max(parts)
        is_split = surface.starts[words[0].start] < start or end < surface.ends[words[-1].end - 1]
        self._counts["begin or end inside a word, and were widened to all of it"] += is_split
        return Mention(words)

    def warn(self) -> None:
        if told := [f"{count:,} {what}" for what, count in self._counts.items() if count]:
            logger.warning("%s: of the marked spans, %s", self._file, "; ".join(told))
