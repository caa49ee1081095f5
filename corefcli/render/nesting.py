"""Laying marks over a text so that they nest."""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from corefcli.document import Span

T = TypeVar("T")


class Edge(NamedTuple, Generic[T]):
    label: T
    opens: bool


def nest(text: str, marks: Iterable[tuple[Span, T]]) -> Iterator[str | Edge[T]]:
    """The text in pieces, and between them the edges of the marks, which are spans of its characters.

    Of two marks that cross, the later is cut in two. Of two that are equal, the one given first is outside.
    """
    waiting = [(start, -end, order, label) for order, ((start, end), label) in enumerate(marks)]
    heapq.heapify(waiting)
    around: list[tuple[int, T]] = []  # the open marks' ends and labels
    position = 0
    while waiting or around:
        if around and (not waiting or around[-1][0] <= waiting[0][0]):
            place, label = around.pop()
            opens = False
        else:
            place, negated_end, order, label = heapq.heappop(waiting)
            end, opens = -negated_end, True
            if around and end > around[-1][0]:
                end = around[-1][0]
                heapq.heappush(waiting, (end, negated_end, order, label))
            around.append((end, label))
        if position < place:
            yield text[position:place]
        position = place
        yield Edge(label, opens)
    if position < len(text):
        yield text[position:]


def nest_in_rows(text: str, marks: Iterable[tuple[Span, T]], cuts: Sequence[int]) -> Iterator[Iterator[str | Edge[T]]]:
    """The same for the text between each cut and the next. A mark that spans a cut is in both rows."""
    rows: list[list[tuple[Span, T]]] = [[] for _ in cuts[1:]]
    for (start, end), label in marks:
        for row in range(bisect_right(cuts, start) - 1, bisect_left(cuts, end)):
            rows[row].append((Span(max(start, cuts[row]) - cuts[row], min(end, cuts[row + 1]) - cuts[row]), label))
    return (nest(text[start:end], own) for (start, end), own in zip(pairwise(cuts), rows, strict=True))
