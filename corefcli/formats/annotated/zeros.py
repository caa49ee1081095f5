"""Between zero mentions on empty nodes, as files have them, and on their parents, as a resolver predicts them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate

from corefcli.document import Document, EmptyNode, Mention, Sentence, Span, join_adjacent
from corefcli.formats.annotated.corefud.nodes import insert_rows
from corefcli.formats.annotated.corefud.syntax import CorefudSource


def remove_empty_nodes(document: Document) -> Document:
    """Each zero mention moves to its parent, or goes if it has none among the words. Other mentions are trimmed."""
    is_word = [index not in s.empty_nodes for s in document.sentences for index in range(len(s.words))]
    before = list(accumulate(is_word, initial=0))
    zeros = dict(_attachments(document))

    def moved(mention: Mention) -> Mention | None:
        head = mention.span.start if mention.head is None else mention.head
        parts = join_adjacent(Span(before[a], before[b]) for a, b in mention.parts if before[a] < before[b])
        if not parts or (mention.head is not None and not is_word[head]):
            return zeros.get(head)
        return Mention(parts, None if mention.head is None else before[head])

    entities = (
        replace(entity, mentions=tuple(filter(None, map(moved, entity.mentions)))) for entity in document.entities
    )
    sentences = (s.select([i for i in range(len(s.words)) if i not in s.empty_nodes]) for s in document.sentences)
    source = document.source
    if isinstance(source, CorefudSource):
        source = replace(
            source, word_lines=tuple(line for line, kept in zip(source.word_lines, is_word, strict=True) if kept)
        )
    kept = tuple(entity for entity in entities if entity.mentions)
    return replace(document, sentences=tuple(sentences), entities=kept, source=source)


def _attachments(document: Document) -> Iterator[tuple[int, Mention]]:
    position = words_before = 0
    for sentence in document.sentences:
        length = len(sentence.words) - len(sentence.empty_nodes)
        for index, node in sentence.empty_nodes.items():
            edges = ((int(parent), relation) for parent, relation in node.deps if parent.isdecimal())
            if edge := next((edge for edge in edges if 1 <= edge[0] <= length), None):
                end = words_before + edge[0]
                yield position + index, Mention((Span(end - 1, end),), zero=edge[1])
        position, words_before = position + len(sentence.words), words_before + length


def insert_empty_nodes(document: Document) -> Document:
    """Give each predicted zero an empty node just before its parent. The document has none yet."""
    zeros = sorted({(m.span.start, m.zero) for entity in document.entities for m in entity.mentions if m.zero})
    if not zeros:
        return document
    parents = [parent for parent, _ in zeros]

    def shifted(position: int) -> int:
        return position + bisect_right(parents, position)

    def moved(mention: Mention) -> Mention:
        if mention.zero:
            place = mention.span.start + bisect_left(zeros, (mention.span.start, mention.zero))
            return replace(mention, parts=(Span(place, place + 1),), zero=None)
        parts = tuple(Span(shifted(start), shifted(end - 1) + 1) for start, end in mention.parts)
        return replace(mention, parts=parts, head=None if mention.head is None else shifted(mention.head))

    sentences, nodes, start = [], [], 0
    for sentence in document.sentences:
        end = start + len(sentence.words)
        own: dict[int, EmptyNode] = {}
        counts: Counter[int] = Counter()
        for parent, relation in zeros[bisect_left(parents, start) : bisect_left(parents, end)]:
            index = parent - start
            counts[index] += 1
            own[index + len(own)] = node = EmptyNode(f"{index}.{counts[index]}", ((str(index + 1), relation),))
            nodes.append((parent, node))
        sentences.append(_with_nodes(sentence, own) if own else sentence)
        start = end
    entities = tuple(replace(entity, mentions=tuple(map(moved, entity.mentions))) for entity in document.entities)
    source = insert_rows(document.source, nodes) if isinstance(document.source, CorefudSource) else document.source
    quotations = document.quotations and tuple(
        each._replace(span=Span(shifted(each.span.start), shifted(each.span.end - 1) + 1))
        for each in document.quotations
    )
    document = replace(document, relations=tuple(r._replace(position=shifted(r.position)) for r in document.relations))
    return replace(document, sentences=tuple(sentences), entities=entities, source=source, quotations=quotations)


def _with_nodes(sentence: Sentence, nodes: Mapping[int, EmptyNode]) -> Sentence:
    """`nodes` is by index into the result. Each starts as a copy of its parent, so as to have its speaker."""
    indices = range(len(sentence.words) + len(nodes))
    words_before = accumulate((index not in nodes for index in indices[:-1]), initial=0)
    widened = sentence.select(list(words_before))
    words = tuple("_" if index in nodes else word for index, word in enumerate(widened.words))
    escapes = {index: form for index, form in widened.escapes.items() if index not in nodes}
    places = {index: place for index, place in widened.places.items() if index not in nodes}
    return replace(widened, words=words, empty_nodes=nodes, escapes=escapes, pronouns=None, places=places)
