"""From the extractor's logits to mentions."""

import math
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
    start_logits: np.ndarray,
    end_logits: np.ndarray,
    words: Sequence[Word],
    threshold: float | None,
    earlier: Iterable[Span] = (),
) -> list[Span]:
    """The spans with a probability above `threshold`, in reading order. With None, start and end each need 0.5.

    Of two that cross, the likelier is kept; none crosses an `earlier` one.
    """
    least = 0.5 if threshold is None else min(max(threshold, 1e-6), 1 - 1e-6)
    floor = math.log(least / (1 - least))  # a product is no greater than either factor
    chosen = (start_logits[:, None] > floor) & (end_logits > floor) & allowed_lengths(words, end_logits.shape[1])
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
        if threshold is not None and surprise[index] >= -math.log(least):
            break
        span = Span(int(starts[index]), int(starts[index] + lengths[index]) + 1)
        if not any(span.crosses(other) for edge in (span.start, span.end - 1) for other in covering.get(edge, ())):
            kept.append(span)
            cover(span)
    return sorted(kept, key=reading_order)
