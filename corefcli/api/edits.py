"""From a public document, which `dataclasses.replace` may have changed, back to the package's own."""

from dataclasses import replace
from typing import NamedTuple

from corefcli import document as inner
from corefcli.api.values import Entity, Mention, Quotation
from corefcli.chunks import Chunk
from corefcli.describing import Describer
from corefcli.errors import CorefError
from corefcli.files.lines import first_line_end
from corefcli.formats.annotated.corefud.syntax import NEWDOC, CorefudSource
from corefcli.render.surface import Surface


class Annotation(NamedTuple):
    name: str
    entities: tuple[Entity, ...]
    quotations: tuple[Quotation, ...]
    conventions: str | None


def _renamed(source: inner.Source | None, name: str) -> inner.Source | None:
    """Only CorefUD has the name in one line, and much beside the words that is worth keeping."""
    if not isinstance(source, CorefudSource) or not any(map(NEWDOC.match, source.lines)):
        return None
    named = f"# newdoc id = {' '.join(name.split())}{first_line_end(source.lines)}"
    return replace(source, lines=tuple(named if NEWDOC.match(line) else line for line in source.lines))


def edited(now: Annotation, then: Annotation, chunk: Chunk) -> Chunk:
    """`then` is what `chunk` was presented as."""
    document = chunk.document
    if now.name != then.name:
        document = replace(document, name=now.name, part=None, source=_renamed(document.source, now.name))
    positions = [position for position, word in enumerate(Surface(document, show_empty_nodes=False).words) if word]
    chains = sorted(
        (each.mentions for each in document.entities if each.mentions), key=lambda own: min(m.order for m in own)
    )
    known = {
        public: own
        for entity, chain in zip(then.entities, chains, strict=True)
        for public, own in zip(entity.mentions, sorted(chain, key=lambda each: each.order), strict=True)
    }

    def span(start: int, end: int) -> inner.Span:
        if not 0 <= start < end <= len(positions):
            raise CorefError(f"start={start} and end={end} are no span of the document's {len(positions)} words")
        return inner.Span(positions[start], positions[end - 1] + 1)

    def mention(given: Mention) -> inner.Mention:
        return known.get(given) or inner.Mention((span(given.start, given.end),), probability=given.probability)

    table = chunk.table()
    in_cast = {own: table[each.id].in_cast for each in document.entities for own in each.mentions}
    entities = [
        inner.Entity(
            tuple(sorted(map(mention, each.mentions), key=lambda m: m.order)),
            *(str(number), each.type, each.name),
            pronouns=each.pronouns,
            in_cast=in_cast.get(mention(each.mentions[0])) if each.mentions else None,
        )
        for number, each in enumerate(now.entities)
    ]
    owners = {own: entity.id for entity, each in zip(entities, now.entities, strict=True) for own in each.mentions}

    def speaker(index: int | None) -> str | None:
        """Unless the quotations were changed too, their indices are into the old entities."""
        listed = then.entities if now.quotations == then.quotations else now.entities
        mentions = listed[index].mentions if index is not None and index < len(listed) else ()
        return next((owners[own] for own in mentions if own in owners), None)

    quotations = tuple(
        inner.Quotation(span(each.start, each.end), speaker(each.speaker), each.probability, 0, speaker(each.addressee))
        for each in now.quotations
    )
    document = document.with_entities(entity for entity in entities if entity.mentions).as_revision_of(document)
    document = replace(
        document, quotations=quotations or (document.quotations and ()), conventions=now.conventions or ""
    )
    return Chunk(document, predicted=Describer(document).table())
