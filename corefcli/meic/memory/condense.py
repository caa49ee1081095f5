"""The Internal Regularization Policy (IRP): which mentions stand for an entity that has more than τ2."""

import random
from collections.abc import Callable, Sequence

from corefcli.config import Condense
from corefcli.meic.memory.entity import Member

Condenser = Callable[[Sequence[Member], int, random.Random], list[Member]]


def condense(members: Sequence[Member], limit: int, rng: random.Random) -> list[Member]:
    """Algorithm 1: keep the first and the last mention, and a sample of the groups between them, in order."""
    if len(members) <= limit:
        return list(members)
    inner = members[1:-1]
    chosen = sample_groups(group(inner), limit - 2, rng)
    return [members[0], *(inner[index] for index in sorted(chosen)), members[-1]]


def condense_at_random(members: Sequence[Member], limit: int, rng: random.Random) -> list[Member]:
    """The baseline of Table 5: the same, with no groups."""
    if len(members) <= limit:
        return list(members)
    chosen = rng.sample(range(1, len(members) - 1), limit - 2)
    return [members[0], *(members[index] for index in sorted(chosen)), members[-1]]


CONDENSERS: dict[Condense, Condenser] = {Condense.IRP: condense, Condense.RANDOM: condense_at_random}


def group(members: Sequence[Member]) -> list[list[int]]:
    """Algorithm 2: equal pronouns form a group, and so do other mentions of which one contains the other."""
    parent = {member.text: member.text for member in members}  # union-find over the distinct texts

    def find(text: str) -> str:
        while parent[text] != text:
            parent[text] = parent[parent[text]]
            text = parent[text]
        return text

    # The outer spaces make containment a matter of whole words: "ann" is not in "joanna".
    phrases = [(text, f" {text} ") for text in dict.fromkeys(m.text for m in members if not m.pronoun)]
    for index, (text, spaced) in enumerate(phrases):
        for other, other_spaced in phrases[:index]:
            if spaced in other_spaced or other_spaced in spaced:
                parent[find(text)] = find(other)

    groups: dict[str, list[int]] = {}
    for index, member in enumerate(members):
        groups.setdefault(find(member.text), []).append(index)
    return list(groups.values())


def sample_groups(groups: Sequence[Sequence[int]], count: int, rng: random.Random) -> list[int]:
    """Algorithm 3: one from each group, largest first, then the rest from the groups with most left over."""
    if count < len(groups):
        return [rng.choice(items) for items in sorted(groups, key=len, reverse=True)[:count]]
    left_over = [len(items) - 1 for items in groups]
    for _ in range(min(count - len(groups), sum(left_over))):
        left_over[left_over.index(max(left_over))] -= 1
    chosen = []
    for items, left in zip(groups, left_over, strict=True):
        count = len(items) - left
        chosen += rng.sample(items, count) if count > 1 else [rng.choice(items)]  # the same draw, in far less time
    return chosen
