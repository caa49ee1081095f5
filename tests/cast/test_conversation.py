from itertools import product

import numpy as np
import pytest

from corefcli.cast.conversation import infer


def by_enumeration(scores, moves):
    turns, count = scores.shape
    speakers = np.zeros_like(scores)
    for first, *path in product(range(count), repeat=turns + 1):
        last = other = first
        made = np.zeros_like(moves)
        for turn, speaker in enumerate(path):
            made[turn] = speaker == last, speaker == other != last
            last, other = speaker, other if speaker == last else last
        weight = np.exp(scores[range(turns), path].sum() + (made * moves).sum())
        speakers[range(turns), path] += weight
    return speakers / speakers[0].sum()


@pytest.mark.parametrize("seed", range(12))
def test_the_probabilities_are_those_of_all_orders_of_speakers(seed):
    chance = np.random.default_rng(seed)
    turns, count = chance.integers(1, 5, 2)
    scores, moves = chance.normal(0, 3, (turns, count)), chance.normal(0, 3, (turns, 2))
    assert infer(scores, moves) == pytest.approx(by_enumeration(scores, moves))


def test_one_tag_settles_a_long_exchange():
    scores = np.zeros((2000, 2))
    scores[-1, 0] = 40
    assert infer(scores, np.tile([-12.0, 8.0], (2000, 1))).argmax(1).tolist() == [1, 0] * 1000
