"""The mentions of a key and a response on one axis.

The two share their surface words, but each may have empty nodes of its own, so their positions cannot be compared.
A *place* numbers the words and empty nodes of both together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corefcli.document import Document, Mention, Span


class Zero(NamedTuple):
    sentence: int  # the number of surface words before its sentence
    deps: frozenset[tuple[str, str]]


@dataclass(slots=True)
class Placed:
    id: int  # equal for mentions that count as the same, on either side
    start: int
    end: int
    size: int
    parts: tuple[Span, ...]
    head: int
    zero: Zero | None  # where the head is an empty node
    mention: Mention

    def order(self) -> tuple[int, int, int]:
        return self.start, self.end, self.size

    def covers(self, place: int) -> bool:
        return any(start <= place < end for start, end in self.parts)

    def shared_words(self, other: "Placed") -> int:
        if len(self.parts) == len(other.parts) == 1:
            return max(0, min(self.end, other.end) - max(self.start, other.start))
        return sum(max(0, min(a.end, b.end) - max(a.start, b.start)) for a in self.parts for b in other.parts)


Chain = list[Placed]  # an entity's mentions


def place_entities(key: Document, response: Document, *, heads_differ: bool) -> tuple[list[Chain], list[Chain]]:
    """A chain for each entity of each side. With `heads_differ`, one span with two heads is two mentions."""
    ids: dict[object, int] = {}

    def chains(document: Document, places: Sequence[int] | None) -> list[Chain]:
        zeros = dict(_zeros(document))

        def place(mention: Mention) -> Placed:
            parts = _placed_parts(mention.parts, places)
            # Like udapi, take the first word where the file names no head.
            position = mention.parts[0].start if mention.head is None else mention.head
            head = position if places is None else places[position]
            start, end = parts[0].start, parts[-1].end
            size = end - start if len(parts) == 1 else sum(part.end - part.start for part in parts)
            identity = ids.setdefault((parts, head) if heads_differ else parts, len(ids))
            return Placed(identity, start, end, size, parts, head, zeros.get(position), mention)

        return [[place(mention) for mention in entity.mentions] for entity in document.entities]

    if not any(sentence.empty_nodes for document in (key, response) for sentence in document.sentences):
        return chains(key, None), chains(response, None)
    key_slots, response_slots = list(_slots(key)), list(_slots(response))
    axis = {slot: place for place, slot in enumerate(sorted(dict.fromkeys(key_slots + response_slots)))}
    return chains(key, [axis[slot] for slot in key_slots]), chains(response, [axis[slot] for slot in response_slots])


def _slots(document: Document) -> Iterator[tuple[int, int, int]]:
    """For each position, a sortable name that does not depend on the other empty nodes."""
    after_word, before_sentence, surface = range(3)
    words_before = 0
    for sentence in document.sentences:
        for index in range(len(sentence.words)):
            if node := sentence.empty_nodes.get(index):
                word, _, number = node.id.partition(".")
                yield words_before, before_sentence if word == "0" else after_word, int(number)
            else:
                yield words_before, surface, 0
                words_before += 1


def _zeros(document: Document) -> Iterator[tuple[int, Zero]]:
    position = words_before = 0
    for sentence in document.sentences:
        for index, node in sentence.empty_nodes.items():
            yield position + index, Zero(words_before, frozenset(node.deps))
        position += len(sentence.words)
        words_before += len(sentence.words) - len(sentence.empty_nodes)


def _placed_parts(parts: tuple[Span, ...], places: Sequence[int] | None) -> tuple[Span, ...]:
    """The longest runs of places: the other side's empty node splits a part, and parts that touch are joined."""
    if places is None and len(parts) == 1:
        return parts
    runs: list[list[int]] = []
    for start, end in parts:
        for place in range(start, end) if places is None else places[start:end]:
            if runs and runs[-1][1] == place:
                runs[-1][1] += 1
            else:
                runs.append([place, place + 1])
    return tuple(Span(*run) for run in runs)


def overlaps(keys: Sequence[Placed], responses: Sequence[Placed]) -> Iterator[tuple[int, int, int]]:
    """(key index, response index, shared words) of every pair that shares a word, in one sweep over the text."""
    mentions = [*keys, *responses]
    starts = [mention.start for mention in mentions]
    open_mentions: list[list[int]] = [[], []]
    for index in sorted(range(len(mentions)), key=starts.__getitem__):
        mention, in_key = mentions[index], index < len(keys)
        others = [other for other in open_mentions[not in_key] if mentions[other].end > mention.start]
        open_mentions[not in_key] = others
        open_mentions[in_key].append(index)
        for other in others:
            if shared := mention.shared_words(mentions[other]):
                yield (index, other - len(keys), shared) if in_key else (other, index - len(keys), shared)
