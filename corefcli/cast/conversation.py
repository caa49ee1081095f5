"""The probability of each speaker for each turn of a scene, given all of the scene, by the forward-backward algorithm.

A state is a turn's speaker and the other person who spoke last. So a tag also settles the turns before it, and those
after, for as long as two people alternate.
"""

import numpy as np


def infer(scores: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """From (turns, candidates) scores, and (turns, 2) for the last speaker going on and the one before coming back."""
    weights, bonuses = np.exp(scores - scores.max(1, keepdims=True)), np.exp(moves)
    same = np.eye(scores.shape[1])
    states = [same]  # a speaker is their own "other" until someone else has spoken
    for own, (again, back) in zip(weights, bonuses, strict=True):
        before = states[-1]
        state = own[:, None] * (again * before + (1 - same) * (before.sum(1) + (back - 1) * before.T))
        states.append(state / state.sum())
    found, rest = np.empty_like(weights), np.ones_like(same)
    for turn in reversed(range(len(weights))):
        found[turn] = (states[turn + 1] * rest).sum(1)
        (again, back), ahead = bonuses[turn], weights[turn][:, None] * rest
        changed = ((1 - same) * ahead).T
        rest = again * ahead + changed.sum(1, keepdims=True) + (back - 1) * changed
        rest /= rest.sum()
    return found / found.sum(1, keepdims=True)
