import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.config import PAPER_PRONOUNS
from corefcli.meic.memory.condense import CONDENSERS, condense, condense_at_random, group, sample_groups
from corefcli.meic.memory.entity import Member


def members(*texts):
    return [Member(slot, text, text in PAPER_PRONOUNS) for slot, text in enumerate(texts)]


def test_pronouns_group_only_with_equal_pronouns():
    assert group(members("her", "she", "her", "her mother", "she")) == [[0, 2], [1, 4], [3]]


def test_containment_is_by_whole_words_and_joins_groups():
    # "ann" and "lee" meet only through "ann lee".
    assert group(members("ann", "lee", "joanna", "ann lee")) == [[0, 1, 3], [2]]


def test_it_is_no_pronoun():
    assert group(members("it", "it all")) == [[0, 1]]


def test_with_more_groups_than_places_the_largest_give_one_each():
    groups = [[0], [1, 2, 3], [4], [5, 6]]
    first, second = sample_groups(groups, 2, random.Random(0))
    assert first in groups[1] and second in groups[3]


def test_spare_places_go_to_the_group_with_most_left_over():
    # Algorithm 3 with sizes 5, 3, 1 and k = 7: capacities go 4,2,0 → 3,2,0 → 2,2,0 → 1,2,0 → 1,1,0.
    groups = [[0, 1, 2, 3, 4], [5, 6, 7], [8]]
    chosen = sample_groups(groups, 7, random.Random(0))
    assert [len(set(chosen) & set(items)) for items in groups] == [4, 2, 1]


def test_a_rare_name_outlives_many_pronouns():
    kept = condense(members("a girl", "she", "she", "ann", "she", "her", "she", "herself"), 5, random.Random(0))
    assert Counter(member.text for member in kept) == Counter(["a girl", "she", "ann", "her", "herself"])


def test_random_sampling_often_loses_that_name():
    texts = members("a girl", *["she"] * 5, "ann", *["she"] * 5)
    kept = [texts[6] in condense_at_random(texts, 4, random.Random(seed)) for seed in range(500)]
    assert sum(kept) / 500 == pytest.approx(2 / 10, abs=0.05)


@pytest.mark.parametrize("method", CONDENSERS.values())
@given(st.lists(st.sampled_from(["he", "him", "tom", "tom lee", "the boy"]), min_size=1), st.integers(2, 9))
def test_keeps_the_limit_the_ends_and_the_order(method, texts, limit):
    kept = [member.slot for member in method(members(*texts), limit, random.Random(0))]
    assert len(kept) == min(limit, len(texts))
    assert kept == sorted(set(kept))
    assert (kept[0], kept[-1]) == (0, len(texts) - 1)
