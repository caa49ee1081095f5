"""From the extractor's logits to mentions."""

from collections.abc import Iterable, Sequence

import numpy as np

from corefcli.document import Span
from corefcli.meic.passages import Word


def reading_order(span: Span) -> tuple[int, int]:
    """The order in which mentions are clustered: by first word, and an outer one before those inside it."""
    return span.start, -span.end


def allowed_lengths(words: Sequence[Word], max_words: int) -> np.ndarray:
    """(words, max_words): which spans end within their sentence."""
    return np.arange(max_words) < np.array([word.words_left for word in words])[:, None]


def choose_spans(
    start_logits: np.ndarray, end_logits: np.ndarray, words: Sequence[Word], earlier: Iterable[Span] = ()
) -> list[Span]:
    """The spans whose start and end both have a probability above 0.5, in reading order.

    Of two that cross, the likelier is kept; none crosses an `earlier` one.
    """
    chosen = (start_logits[:, None] > 0) & (end_logits > 0) & allowed_lengths(words, end_logits.shape[1])
    starts, lengths = np.nonzero(chosen)
    surprise = np.logaddexp(0, -start_logits[starts]) + np.logaddexp(0, -end_logits[starts, lengths])
    kept = []
    covering: dict[int, list[Span]] = {}

    def cover(span: Span) -> None:
        for position in range(*span):
            covering.setdefault(position, []).append(span)

    for span in earlier:
        cover(span)
    for index in np.argsort(surprise, kind="stable"):
        span = Span(int(starts[index]), int(starts[index] + lengths[index]) + 1)
        if not any(span.crosses(other) for edge in (span.start, span.end - 1) for other in covering.get(edge, ())):
            kept.append(span)
            cover(span)
    return sorted(kept, key=reading_order)
