"""Which examples an epoch shows, when there are several datasets of unlike size."""

from collections.abc import Sequence

import numpy as np


def epoch_counts(sizes: Sequence[Sequence[int]], exponent: float) -> list[int]:
    """How many examples of each dataset an epoch has, given each example's number of words.

    A dataset's share of the epoch's words follows its own words to the power `exponent`: with 1 every example comes
    once, and with 0 all datasets count the same.
    """
    words = np.array([sum(own) for own in sizes], float)
    wanted = words**exponent / (words**exponent).sum() * words.sum()
    return [max(1, round(len(own) * times)) for own, times in zip(sizes, wanted / words, strict=True)]


def epoch_order(lengths: Sequence[int], counts: Sequence[int], seed: int, epoch: int) -> list[tuple[int, int]]:
    """(dataset, example) pairs. Over the epochs, no example of a dataset comes again before all have come."""
    chosen = []
    for dataset, (length, count) in enumerate(zip(lengths, counts, strict=True)):
        first, skipped = divmod(epoch * count, length)
        rounds = range(first, first + count // length + 2)
        stream = np.concatenate([np.random.default_rng([seed, 2, dataset, n]).permutation(length) for n in rounds])
        chosen += [(dataset, int(index)) for index in sorted(stream[skipped : skipped + count])]
    return [chosen[index] for index in np.random.default_rng([seed, 0, epoch]).permutation(len(chosen))]
