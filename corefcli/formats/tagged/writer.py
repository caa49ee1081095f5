"""Writing the plain text of the CRAC 2025 shared task, with its tags or as a prompt without them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from corefcli.chunks import Chunk, Writer
from corefcli.document import Document, Entity, Mention, Span
from corefcli.formats.annotated.fitting import main_part, without_crossing
from corefcli.formats.tagged.notations import ZERO, as_token
from corefcli.omissions import Omission


class UntaggedWriter(Writer):
    """Empty nodes would give away a part of the answer."""

    def render(self, chunk: Chunk) -> Iterator[str]:
        yield " " * (not chunk.first) + " ".join(self._tokens(chunk)) + "\n" * chunk.last

    def _tokens(self, chunk: Chunk) -> Iterator[str]:
        return (form for _, form, is_zero in _in_order(chunk.document) if not is_zero)


class TaggedWriter(UntaggedWriter):
    def _tokens(self, chunk: Chunk) -> Iterator[str]:
        tokens = list(_in_order(chunk.document))
        moved = {position: new for new, (position, *_) in enumerate(tokens)}

        def placed(mention: Mention) -> Mention:
            self._omissions[Omission.DISCONTINUOUS] += len(mention.parts) - 1
            own = [moved[position] for position in range(*main_part(mention.parts, mention.head))]
            head = own[0] if mention.head is None else moved[mention.head]
            words = [new for new in own if not tokens[new][2]]
            words = [head] if not words or (mention.head is not None and tokens[head][2]) else words
            return Mention((Span(words[0], words[-1] + 1),))

        entities = [replace(each, mentions=tuple(map(placed, each.mentions))) for each in chunk.document.entities]
        kept: list[Entity] = sorted(without_crossing(entities, self._omissions), key=lambda e: e.mentions[0].order)
        tags: dict[int, list[str]] = defaultdict(list)
        for number, entity in self._numbers.assign(chunk, kept):
            for start, end in (mention.span for mention in entity.mentions):
                tags[start].append(f"[e{number + 1}" + "]" * (end - start == 1))
                tags[end - 1] += [f"e{number + 1}]"] * (end - start > 1)
        for new, (_, form, _) in enumerate(tokens):
            yield f"{form}|{','.join(sorted(tags[new]))}" if new in tags else form


def _in_order(document: Document) -> Iterator[tuple[int, str, bool]]:
    """Each position, its form, and whether it is an empty node. Those follow their parents."""
    offset = 0
    for sentence in document.sentences:
        rows, count, length = [], 0, len(sentence.words) - len(sentence.empty_nodes)
        for index, word in enumerate(sentence.forms):
            form, node = as_token(word), sentence.empty_nodes.get(index)
            count += node is None
            parent = node.deps[0][0] if node and node.deps else ""
            place = int(parent) if parent.isdecimal() and 0 < int(parent) <= length else count
            rows.append((place, bool(node), offset + index, ZERO + form * (form != "_") if node else form))
        yield from ((position, form, is_zero) for _, is_zero, position, form in sorted(rows))
        offset += len(sentence.words)
