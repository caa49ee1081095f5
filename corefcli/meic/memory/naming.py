"""The proper names that an entity has had, as evidence for or against a link. An addition to the paper.

The clusterer learns on chapters and sees τ2 mentions of an entity, so it cannot tell one that has had a name 300 times
from one that had it once, by mistake. Over a novel such slips split one character and fuse others. Counts mend that:
they say little in a short text, and more with each use of a name.
"""

import math
from collections.abc import Iterable

from corefcli.meic.memory.entity import CachedEntity, Member

SUPPORT = 1.5  # logits for each e-fold of mentions that agree with the name
CONFLICT = 1.25  # and of those that do not
KEPT_NAMES = 16


def is_name(member: Member, candidates: Iterable[CachedEntity]) -> bool:
    """A capital may only open a sentence: "It" is no name where "it" is a mention too."""
    text = member.text
    return member.proper and all(
        other.proper for entity in candidates for other in entity.members if other.text == text
    )


def count_name(entity: CachedEntity, member: Member) -> None:
    counts = entity.proper_names
    if member.proper:
        if member.text not in counts and len(counts) == KEPT_NAMES:
            del counts[min(counts, key=counts.__getitem__)]
        counts[member.text] = counts.get(member.text, 0) + 1


def name_evidence(entity: CachedEntity, member: Member) -> float:
    """What to add to the clusterer's logit.

    An entity called "Mr. Hale" is likely to be called "Hale". One called "Hale" may or may not be "Mrs. Hale".
    """
    words = set(member.text.split())
    agreeing = conflicting = 0
    for name, count in entity.proper_names.items():
        others = set(name.split())
        if words <= others:
            agreeing += count
        elif not others <= words:
            conflicting += count
    return SUPPORT * math.log1p(agreeing) - CONFLICT * math.log1p(conflicting)
