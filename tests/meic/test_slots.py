import random
from collections import Counter

import numpy as np
import pytest

from corefcli.meic.memory.archive import Archive
from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.memory.entity import Member
from corefcli.meic.memory.eviction import saes_inference
from corefcli.meic.memory.slots import Slots


@pytest.mark.parametrize("seed", range(3))
def test_common_words_are_counted_only_while_their_mentions_are_kept(seed):
    rng, slots, members = random.Random(seed), Slots(lambda rows, like: np.zeros((rows, 1))), {}
    cache = EntityCache(4, 3, saes_inference, Archive(10), slots.release)
    for _ in range(300):
        (slot,), text = slots.take(np.zeros((1, 1)), None), str(rng.randrange(30))
        member = members[slot] = Member(slot, text, False, (text,), rng.random() < 0.3)
        slots.assign(member, cache.add(member, rng.choice([None, *cache.candidates(member)])))
        kept = [each for slot, each in members.items() if slots.owners[slot]]
        assert dict(slots.common) == Counter(each.text for each in kept if not each.proper)
    assert cache.evictions and cache.condensations and cache.recalls
