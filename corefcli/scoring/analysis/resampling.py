"""How far scores depend on the choice of documents: confidence intervals and a paired test, both of F1."""

from collections.abc import Sequence

import numpy as np

from corefcli.scoring.dataset import Dataset
from corefcli.scoring.metrics.counts import Counts, Tally
from corefcli.scoring.settings import Scorer

_NAMES = list(Tally().scores(Scorer.CONLL).by_name())
_ROUNDING = 1e-9


def confidence_intervals(datasets: Sequence[Dataset], *, samples: int, seed: int) -> dict[str, tuple[float, float]]:
    """The 95% percentile bootstrap intervals of the macro average, drawing documents within each dataset."""
    random = np.random.default_rng(seed)

    def redraw(rows: np.ndarray) -> np.ndarray:
        return np.array([rows[random.integers(len(rows), size=len(rows))].sum(axis=0) for _ in range(samples)])

    if all(len(dataset.documents) == 1 for dataset in datasets):
        # With a file for each document nothing could vary within a dataset, so the files are drawn.
        f1 = redraw(np.concatenate([_f1(_counts(dataset), dataset) for dataset in datasets])) / len(datasets)
    else:
        f1 = np.mean([_f1(redraw(_counts(dataset)), dataset) for dataset in datasets], axis=0)
    low, high = np.percentile(f1, [2.5, 97.5], axis=0).tolist()
    return dict(zip(_NAMES, zip(low, high, strict=True), strict=True))


def p_values(first: Sequence[Dataset], second: Sequence[Dataset], *, samples: int, seed: int) -> dict[str, float]:
    """Two-sided approximate randomisation, for two responses to the same keys.

    How often does the gap between the macro averages stay as wide, if the two responses change places in each
    document at the toss of a coin?
    """
    random = np.random.default_rng(seed)
    gaps = np.zeros((samples + 1, len(_NAMES)))  # the first row is the gap as observed
    for one, other in zip(first, second, strict=True):
        ours, theirs = _counts(one), _counts(other)
        change = theirs - ours
        swaps = (change[random.random(len(change)) < 0.5].sum(axis=0) for _ in range(samples))
        moved = np.array([np.zeros(change.shape[1]), *swaps])
        gaps += _f1(ours.sum(axis=0) + moved, one) - _f1(theirs.sum(axis=0) - moved, other)
    as_wide = np.abs(gaps) >= np.abs(gaps[0]) - _ROUNDING
    return dict(zip(_NAMES, as_wide.mean(axis=0).tolist(), strict=True))


def _counts(dataset: Dataset) -> np.ndarray:
    """(documents, counts); a dataset with no documents is one row of zeros."""
    tallies = [document.tally for document in dataset.documents] or [Tally()]
    return np.array(tallies, dtype=float).reshape(len(tallies), -1)


def _f1(totals: np.ndarray, dataset: Dataset) -> np.ndarray:
    """(samples, counts) to (samples, metrics). Small datasets give the same sample often; it is scored once."""
    distinct, positions = np.unique(totals, axis=0, return_inverse=True)
    tallies = (Tally(*map(Counts._make, row)) for row in distinct.reshape(len(distinct), -1, 4).tolist())
    f1 = np.array([[score.f1 for score in tally.scores(dataset.rules.scorer).by_name().values()] for tally in tallies])
    return f1[positions.reshape(-1)]
