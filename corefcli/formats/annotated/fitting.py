"""Cutting a document's coreference down to what a format can hold, and counting what goes."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

from corefcli.document import Document, Entity, Mention, Sentence, Span, join_adjacent
from corefcli.omissions import Omission, Omissions


def as_plain_spans(document: Document, omissions: Omissions) -> Document:
    """The document with no empty nodes, gaps in mentions or heads."""
    is_word = [
        index not in sentence.empty_nodes for sentence in document.sentences for index in range(len(sentence.words))
    ]
    words_before = list(accumulate(is_word, initial=0))
    omissions[Omission.EMPTY_NODE] += len(is_word) - words_before[-1]

    def surface(span: Span) -> Span:
        return Span(words_before[span.start], words_before[span.end])

    def is_intact(mention: Mention) -> bool:
        return len(mention.parts) == 1 and is_word[mention.span.start] and is_word[mention.span.end - 1]

    # A mention that is trimmed must not land on the span of another.
    taken = {surface(m.span) for entity in document.entities for m in entity.mentions if is_intact(m)}
    entities = []
    for entity in document.entities:
        mentions = []
        for mention in entity.mentions:
            head = None if mention.head is None else words_before[mention.head]
            span = _one_span([surface(part) for part in mention.parts], head, omissions)
            if span is None:
                omissions[Omission.ZERO] += 1
            elif span in taken and not is_intact(mention):
                omissions[Omission.REPEATED] += 1
            else:
                omissions[Omission.HEAD] += head not in (None, span.start)
                taken.add(span)
                mentions.append(replace(mention, parts=(span,), head=None))
        if mentions:
            entities.append(replace(entity, mentions=tuple(sorted(mentions, key=_order))))
    return replace(document, sentences=tuple(map(_without_empty_nodes, document.sentences)), entities=tuple(entities))


def _one_span(parts: list[Span], head: int | None, omissions: Omissions) -> Span | None:
    """A gap that held only empty nodes is no gap."""
    parts = list(join_adjacent(part for part in parts if part.start < part.end))
    omissions[Omission.DISCONTINUOUS] += len(parts[1:])
    return main_part(parts, head) if parts else None


def main_part(parts: Iterable[Span], head: int | None) -> Span:
    """The part with the head, or else the longest."""
    return max(
        parts,
        key=lambda part: (head is not None and part.start <= head < part.end, part.end - part.start),
    )


def _without_empty_nodes(sentence: Sentence) -> Sentence:
    if not sentence.empty_nodes:
        return sentence
    return sentence.select([index for index in range(len(sentence.words)) if index not in sentence.empty_nodes])


def without_crossing(entities: Iterable[Entity], omissions: Omissions) -> Iterator[Entity]:
    """Brackets cannot show two crossing mentions of one entity: they would read back as nested. The earlier stays."""
    for entity in entities:
        kept: list[Mention] = []
        enclosing: list[Mention] = []
        for mention in sorted(entity.mentions, key=lambda mention: mention.order):
            while enclosing and enclosing[-1].span.end <= mention.span.start:
                enclosing.pop()
            if enclosing and _cross(enclosing[-1], mention):
                omissions[Omission.CROSSING] += 1
            else:
                kept.append(mention)
                enclosing.append(mention)
        if kept:
            yield replace(entity, mentions=tuple(sorted(kept, key=_order)))


def _cross(first: Mention, second: Mention) -> bool:
    return first.span.crosses(second.span) or any(a.crosses(b) for a in first.parts for b in second.parts)


def distinct_within_sentences(document: Document, omissions: Omissions) -> Iterator[Entity]:
    """The entities without the mentions that CorefUD forbids: across a sentence end, or on a span already used."""
    ends = list(accumulate(len(sentence.words) for sentence in document.sentences))
    taken: set[tuple[Span, ...]] = set()
    for entity in document.entities:
        kept = []
        for mention in entity.mentions:
            if mention.span.end > ends[bisect_right(ends, mention.span.start)]:
                omissions[Omission.CROSS_SENTENCE] += 1
            elif mention.parts in taken:
                omissions[Omission.REPEATED] += 1
            else:
                taken.add(mention.parts)
                kept.append(mention)
        yield replace(entity, mentions=tuple(kept))


def _order(mention: Mention) -> Span:
    return mention.span
