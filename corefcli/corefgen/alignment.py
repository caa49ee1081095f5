"""From whatever the model wrote to a valid annotation of the words that it was given."""

from bisect import bisect_right
from collections.abc import Sequence

from corefcli.corefgen.markup import Annotation, in_order, split_tokens, unmark
from corefcli.document import Span
from corefcli.formats.tagged.aligning import align_words


def align(text: str, spellings: Sequence[str], ends: Sequence[int]) -> Annotation:
    """`spellings` are the input's words as the model would write them, and `ends` those of their sentences.

    A mention covers the input words that its own are copies or changes of. One of added words alone is dropped.
    """
    written, annotation = unmark(split_tokens(text))
    places = align_words(written, spellings)
    aligned: Annotation = {}
    for span in in_order(annotation):
        if found := [places[index] for index in range(*span) if index in places]:
            aligned.setdefault(Span(found[0].start, found[-1].end), annotation[span])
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
