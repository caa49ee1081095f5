"""Turning a resolver's links into the entities of a document's chunks."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from corefcli.document import Entity, Link, Mention, Span
from corefcli.formats.chunks import Chunk, Prediction
from corefcli.formats.spool import Spool
from corefcli.formats.zeros import insert_empty_nodes

_LINKS_AT_ONCE = 1000


class LinkDealer:
    """Gives each chunk of one document the links that start in it."""

    def __init__(self, links: Iterable[Link]) -> None:
        self._links = iter(links)
        self._next = next(self._links, None)
        self._offset = 0

    def annotate(self, chunk: Chunk) -> Chunk:
        end = self._offset + chunk.document.word_count
        mentions: dict[int, list[Mention]] = {}
        while self._next and self._next.mention.span.start < end:
            mentions.setdefault(self._next.entity, []).append(_prediction(self._next, self._offset))
            self._next = next(self._links, None)
        self._offset = end
        entities = (Entity(tuple(found), str(number)) for number, found in mentions.items())
        return chunk._replace(document=insert_empty_nodes(chunk.document.with_entities(entities)), predicted=True)


def _prediction(link: Link, offset: int) -> Prediction:
    mention = link.mention
    return Prediction(
        tuple(Span(start - offset, end - offset) for start, end in mention.parts),
        None if mention.head is None else mention.head - offset,
        mention.zero,
        probability=link.probability and float(link.probability),
        text=link.text,
        pronoun=bool(link.pronoun),
    )


def without_singletons(links: Iterable[Link]) -> Iterator[Link]:
    """Only the last link shows which entities stay alone, so all of them wait for it."""
    links = iter(links)
    sizes: Counter[int] = Counter()
    spool = Spool()
    places = []
    while batch := list(islice(links, _LINKS_AT_ONCE)):
        sizes.update(link.entity for link in batch)
        rows = [(link.mention.parts, link.mention.head, link.mention.zero, *link[1:]) for link in batch]
        places.append(spool.write(json.dumps(rows, default=lambda numpy_scalar: numpy_scalar.item())))
    for place in places:
        for parts, head, zero, entity, *rest in json.loads(spool.read(*place)):
            if sizes[entity] > 1:
                yield Link(Mention(tuple(Span(*part) for part in parts), head, zero), entity, *rest)
