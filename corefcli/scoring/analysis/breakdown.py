"""Where a response fails: by kind of mention, and by the distance to the antecedent. No official scorer has these."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from corefcli.document import Document, Mention
from corefcli.language.names import is_proper_name
from corefcli.scoring.matching.comparison import Comparison, Side
from corefcli.scoring.matching.placing import Placed
from corefcli.scoring.metrics.counts import Counts

KINDS = ("pronoun", "name", "other")
DISTANCES = ("0", "1", "2-3", "4-10", "over 10")  # in sentences
_FARTHEST = (0, 1, 3, 10)
_TABLES = {"mentions_by_kind": KINDS, "links_by_kind": KINDS, "links_by_distance": DISTANCES}


class _Item(NamedTuple):
    table: str
    row: str
    right: bool


class Breakdown:
    """A link joins a mention to the one before it in its entity. It is right if the other side has them together."""

    def __init__(self) -> None:
        self._key: Counter[_Item] = Counter()
        self._response: Counter[_Item] = Counter()

    def add(self, key: Document, response: Document, pair: Comparison) -> None:
        self._key.update(_items(key, pair.key, pair.response, pair))
        self._response.update(_items(response, pair.response, pair.key, pair))

    def tables(self) -> dict[str, dict[str, Counts]]:
        def counts(table: str, row: str) -> Counts:
            right, wrong = _Item(table, row, True), _Item(table, row, False)
            key, response = self._key, self._response
            return Counts(key[right], key[right] + key[wrong], response[right], response[right] + response[wrong])

        return {table: {row: counts(table, row) for row in rows} for table, rows in _TABLES.items()}


def _items(document: Document, side: Side, other: Side, pair: Comparison) -> Iterator[_Item]:
    starts = [0, *accumulate(len(sentence.words) for sentence in document.sentences)]
    for chain in side.chains:
        before: tuple[int | None, int] | None = None
        for placed in sorted(chain, key=Placed.order):
            entity = other.entity_of.get(pair.counterpart(placed))
            sentence = bisect_right(starts, placed.mention.span.start) - 1
            kind = "pronoun" if placed.zero else _kind(placed.mention, document, sentence, starts[sentence])
            yield _Item("mentions_by_kind", kind, entity is not None)
            if before:
                right = entity is not None and entity == before[0]
                yield _Item("links_by_kind", kind, right)
                yield _Item("links_by_distance", DISTANCES[bisect_left(_FARTHEST, sentence - before[1])], right)
            before = entity, sentence


def _kind(mention: Mention, document: Document, number: int, offset: int) -> str:
    sentence, (start, end) = document.sentences[number], mention.span
    words = sentence.words[start - offset : end - offset]
    tagged = sentence.pronouns is not None
    is_pronoun = start - offset in (sentence.pronouns or ()) if tagged else document.language.is_pronoun(words[0])
    if len(words) == 1 and is_pronoun:
        return "pronoun"
    return "name" if is_proper_name(words) else "other"
