"""Choosing mention heads from a sentence's dependency tree."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

from corefcli.document import Document, Mention
from corefcli.formats.annotated.corefud import annotation, syntax

# udapi has no error class of its own for a cyclic tree or a malformed DEPS.
_UDAPI_FAULTS = (ValueError, LookupError, AssertionError, AttributeError, TypeError, StopIteration)


def has_trees(document: Document) -> bool:
    source = document.source
    lines = (source.lines[index] for index in source.word_lines) if isinstance(source, syntax.CorefudSource) else ()
    return any(syntax.split_columns(line)[syntax.HEAD] not in ("_", "0") for line in lines)


def with_heads(document: Document) -> Document:
    """Give a head to each mention that has none. Only a CoNLL-U file has trees; elsewhere it is the first word."""
    source = document.source
    starts = list(accumulate((len(sentence.words) for sentence in document.sentences), initial=0))

    @cache
    def tree(number: int) -> SentenceTree:
        assert isinstance(source, syntax.CorefudSource)
        return SentenceTree([source.lines[index] for index in source.word_lines[starts[number] : starts[number + 1]]])

    def headed(mention: Mention) -> Mention:
        if mention.head is not None:
            return mention
        if not isinstance(source, syntax.CorefudSource):
            return replace(mention, head=mention.span.start)
        number = bisect_right(starts, mention.span.start) - 1
        words = [position - starts[number] for position in annotation.positions(mention)]
        return replace(mention, head=starts[number] + tree(number).head_of(words))

    entities = (replace(entity, mentions=tuple(map(headed, entity.mentions))) for entity in document.entities)
    return replace(document, entities=tuple(entities))


def with_placeholders_moved(document: Document) -> Document:
    """Some converters give each mention its first word as head. If all have that, take the heads from the trees."""
    mentions = (mention for entity in document.entities for mention in entity.mentions)
    if any(mention.head != mention.span.start for mention in mentions):
        return document
    bare = (replace(each, mentions=tuple(replace(m, head=None) for m in each.mentions)) for each in document.entities)
    return with_heads(replace(document, entities=tuple(bare)))


class SentenceTree:
    def __init__(self, lines: Sequence[str]) -> None:
        """`lines` are those of the words and empty nodes."""
        self._lines = lines

    def head_of(self, words: Sequence[int]) -> int:
        """The highest of `words` (indices into the lines), or the first where the tree is absent or broken."""
        if len(words) == 1 or not self._nodes:
            return words[0]
        from udapi.block.corefud.movehead import MoveHead

        nodes = [self._nodes[index] for index in words]
        try:
            head, _ = MoveHead(bugs="").find_head(SimpleNamespace(words=nodes, head=nodes[0]))
        except _UDAPI_FAULTS:
            return words[0]
        return words[nodes.index(head)]

    @cached_property
    def _nodes(self) -> list[Any]:
        from udapi.block.read.conllu import Conllu

        rows = [syntax.split_columns(line.removeprefix("\ufeff"))[: syntax.MISC] for line in self._lines]
        # udapi's document readers reconfigure logging and the garbage collector; parsing one tree does neither.
        try:
            root = Conllu(empty_parent="ignore").read_tree_from_lines(["\t".join([*row, "_"]) for row in rows])
        except _UDAPI_FAULTS:
            return []
        words, empty_nodes = iter(root.descendants), iter(root.empty_nodes)
        return [next(empty_nodes if "." in row[syntax.ID] else words) for row in rows]
