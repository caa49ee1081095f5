"""From the extractor's logits to mentions."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from corefcli.config import ModelConfig
from corefcli.document import Span
from corefcli.language.quotations import Quoting, quoted_spans
from corefcli.meic.text.passages import Word

_WITHOUT_SINGLETONS = 0.5
_ZERO_LOGIT = -0.5


class Site(NamedTuple):
    """Where a mention is. A predicted zero is on its parent, and has its relation to it."""

    start: int
    end: int
    zero: str | None = None
    quotation: bool = False  # it is a quotation, which is clustered as a mention of its speaker

    def shifted(self, offset: int) -> "Site":
        return self._replace(start=self.start + offset, end=self.end + offset)


def reading_order(site: Site) -> tuple[int, bool, int, str]:
    """By first word. A zero comes before its parent, and an outer mention before those inside it."""
    return site.start, site.zero is None, -site.end, site.zero or ""


def threshold_for(config: ModelConfig, singletons: bool) -> float | None:
    """Where singletons are not written, a false mention costs nothing unless it is linked, so more are let through."""
    return config.mention_threshold and config.mention_threshold * (1 if singletons else _WITHOUT_SINGLETONS)


def choose_zeros(logits: np.ndarray, config: ModelConfig) -> list[Site]:
    """From (words, relations) logits."""
    found = zip(*np.nonzero(logits > _ZERO_LOGIT), strict=True)
    return [Site(int(word), int(word) + 1, config.zero_relations[relation]) for word, relation in found]


def find_quotations(words: Sequence[Word]) -> list[Site]:
    """Those that open among the words, each with its marks. One that runs on is cut at the last word."""
    quoting = ((Quoting(w.quoted, w.turn, w.opens_quotation, w.closes_quotation), w.paragraph) for w in words)
    return [Site(*span, quotation=True) for span in quoted_spans(quoting)]


def site_arrays(sites: Sequence[Site], config: ModelConfig) -> np.ndarray:
    """(4, sites): starts, ends, the relations of zeros counted from 1, and 1 for quotations."""
    relations = (None, *config.zero_relations)
    rows = [(site.start, site.end, relations.index(site.zero), site.quotation) for site in sites]
    return np.array(rows, np.int64).reshape(-1, 4).T.copy()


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
    return sorted(kept, key=lambda span: (span.start, -span.end))
