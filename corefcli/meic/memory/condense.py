"""The Internal Regularization Policy (IRP): which mentions stand for an entity that has more than τ2."""

import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations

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
    heads = _heads(frozenset([member.text for member in members if not member.pronoun]))
    groups: dict[str, list[int]] = {}
    for index, member in enumerate(members):
        groups.setdefault(heads.get(member.text, member.text), []).append(index)
    return list(groups.values())


@lru_cache(maxsize=128)  # an entity's phrases seldom change from one mention to the next
def _heads(phrases: frozenset[str]) -> dict[str, str]:
    """For each phrase, the one that stands for its group."""
    heads = {text: text for text in phrases}
    # The outer spaces make containment a matter of whole words: "ann" is not in "joanna".
    for inner, outer in combinations(sorted(phrases, key=len), 2):
        if inner in outer and f" {inner} " in f" {outer} ":
            old, new = heads[outer], heads[inner]
            heads = {text: new if head == old else head for text, head in heads.items()}
    return heads


def sample_groups(groups: Sequence[Sequence[int]], count: int, rng: random.Random) -> list[int]:
    """Algorithm 3: one from each group, largest first, then the rest from the groups with most left over."""
    if count < len(groups):
        return [rng.choice(items) for items in sorted(groups, key=len, reverse=True)[:count]]
    # It is quicker to draw the few that go. They are the last that the algorithm would come to.
    kept = [list(items) for items in groups]
    surplus, level = sum(map(len, groups)) - count, 1
    while surplus > 0:
        for own in [own for own, items in zip(kept, groups, strict=True) if len(items) > level][-surplus:]:
            del own[rng.randrange(len(own))]
            surplus -= 1
        level += 1
    return [index for own in kept for index in own]
