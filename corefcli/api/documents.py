"""What the Python interface gives back. The package makes these, and they do not change."""

from dataclasses import dataclass, field
from itertools import accumulate

from corefcli import document as inner
from corefcli.formats.chunks import Chunk, Prediction
from corefcli.formats.names import choose_name
from corefcli.formats.surface import Surface


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """A stretch of text that refers to an entity. A zero mention is an empty one."""

    text: str  # document.text[start_char:end_char]
    words: tuple[str, ...]  # document.words[start:end], without the gaps of a discontinuous mention
    start: int
    end: int
    start_char: int
    end_char: int
    probability: float | None  # that it joins its entity, or opens it; None unless MEIC-DT has just predicted it


@dataclass(frozen=True, slots=True, kw_only=True)
class Entity:
    """The mentions of one person or thing, in the order of the text."""

    name: str
    mentions: tuple[Mention, ...]


@dataclass(frozen=True, kw_only=True)
class Document:
    """A text with its entities, in the order of their first mentions."""

    name: str  # empty where the input gives none
    text: str = field(repr=False)  # as it was given; or for input in words, a line for each sentence
    words: tuple[str, ...] = field(repr=False)
    sentences: tuple[tuple[str, ...], ...] = field(repr=False)
    entities: tuple[Entity, ...]
    _chunk: Chunk = field(repr=False, compare=False)


def present(chunk: Chunk) -> Document:
    """For a chunk that is a whole document."""
    surface = Surface(chunk.document, show_empty_nodes=False)
    words_before = list(accumulate(map(bool, surface.words), initial=0))

    def mention(found: inner.Mention) -> Mention:
        start_char, end_char = surface.characters(found.span)
        return Mention(
            text=surface.text[start_char:end_char],
            words=surface.words_of(found),
            start=words_before[found.span.start],
            end=words_before[found.span.end],
            start_char=start_char,
            end_char=end_char,
            probability=found.probability if isinstance(found, Prediction) else None,
        )

    def order(found: inner.Mention) -> tuple[int, int]:
        return found.span.start, -found.span.end

    chains = [sorted(entity.mentions, key=order) for entity in chunk.document.entities if entity.mentions]
    return Document(
        name=chunk.document.key,
        text=surface.text,
        words=tuple(filter(None, surface.words)),
        sentences=tuple(
            tuple(word for index, word in enumerate(sentence.words) if index not in sentence.empty_nodes)
            for sentence in chunk.document.sentences
        ),
        entities=tuple(
            Entity(name=choose_name(map(surface.wording, chain)), mentions=tuple(map(mention, chain)))
            for chain in sorted(chains, key=lambda chain: order(chain[0]))
        ),
        _chunk=chunk,
    )
