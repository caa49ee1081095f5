"""From whatever the model wrote to a valid annotation of the words that it was given."""

from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher

from corefcli.corefgen.markup import Annotation, in_order, split_tokens, unmark
from corefcli.document import Span


def align(text: str, spellings: Sequence[str], ends: Sequence[int]) -> Annotation:
    """`spellings` are the input's words as the model would write them, and `ends` those of their sentences.

    A mention covers the input words that its own are copies or changes of. One of added words alone is dropped.
    """
    written, annotation = unmark(split_tokens(text))
    places: dict[int, int] = {}
    for kind, first, last, start, end in SequenceMatcher(None, written, spellings, autojunk=False).get_opcodes():
        if kind in ("equal", "replace"):
            places |= zip(range(first, last), range(start, end), strict=False)
    aligned: Annotation = {}
    for span in in_order(annotation):
        if found := [places[index] for index in range(*span) if index in places]:
            aligned.setdefault(Span(found[0], found[-1] + 1), annotation[span])
    return writable(aligned, ends)


def writable(annotation: Annotation, ends: Sequence[int]) -> Annotation:
    """Without the mentions that cross a sentence end, or an earlier mention of their entity."""
    kept: Annotation = {}
    reaching: list[Span] = []
    for span in in_order(annotation):
        reaching = [other for other in reaching if other.end > span.start]
        crosses = any(other.crosses(span) and kept[other] == annotation[span] for other in reaching)
        if not crosses and span.end <= ends[bisect_right(ends, span.start)]:
            kept[span] = annotation[span]
            reaching.append(span)
    return kept
