import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.config import EncoderConfig, ModelConfig
from corefcli.meic.learning.history import replay
from corefcli.meic.memory.archive import Archive
from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.memory.entity import CachedEntity, Member
from corefcli.meic.memory.eviction import AT_PREDICTION, dual_cache, least_recently_used, saes_inference, saes_training
from corefcli.meic.memory.traits import Traits


def follow(cache, labels):
    """Link each mention to the candidate of its label, and give the entity that each got."""
    owners, result = {}, []
    for label in labels:
        member = Member(cache.step, label, False, (label,))
        candidates = cache.candidates(member)
        entity = cache.add(member, next((entity for entity in candidates if owners[entity.id] == label), None))
        owners[entity.id] = label
        result.append(entity.id)
    return result


def held(cache):
    return {entity.members[0].text for entity in cache.entities}


def replayed(labels, cache, **options):
    members = [Member(slot, label, False) for slot, label in enumerate(labels)]
    traits = np.zeros((len(labels), len(Traits._fields)), np.int64)
    return list(replay(members, traits, labels, cache, ModelConfig(EncoderConfig("unused")), **options))


def test_equation_4():
    entities = [CachedEntity(0, last_step=5, remaining=3), CachedEntity(1, last_step=9, remaining=1)]
    assert saes_training(entities, 10) == pytest.approx([3 * (1 + 1 / 4), 100_001], rel=1e-5)


def test_equation_5():
    entity = CachedEntity(0, entry_step=2, last_step=7, mentions_since_entry=4)
    assert saes_inference([entity], 10) == pytest.approx([4 / 8 * (1 + 1 / 2)], rel=1e-5)


def test_inference_keeps_the_active_entity_that_lru_would_evict():
    cache = EntityCache(3, 30, saes_inference)
    follow(cache, "aaaabcd")  # at d: a has 4/6 × 1.5 = 1, b has 1/2 × 2 = 1, and c was just used
    assert held(cache) == set("acd")


@pytest.mark.parametrize(
    ("policy", "expected"), [(least_recently_used, "cdef"), (dual_cache, "abef"), (None, "abcdef")]
)
def test_the_baselines(policy, expected):
    cache = EntityCache(4, 30, policy)
    follow(cache, "aaabbcdef")
    assert held(cache) == set(expected)


def test_inference_counts_mentions_that_condensing_dropped():
    cache = EntityCache(3, 2, saes_inference)
    follow(cache, "aaaaaaaabcd")  # a has 8/10 × 1.5; by its two kept mentions it would lose to b's 1
    assert held(cache) == set("acd")


def test_training_evicts_the_entity_with_least_to_come():
    cache = EntityCache(3, 30, saes_training)
    replayed("abbbcdaac", cache)  # at d, the busy b has no mention left
    assert held(cache) == set("acd")


def test_finished_entities_leave_by_least_recent_use():
    cache = EntityCache(3, 30, saes_training)
    replayed("abacd", cache)
    assert held(cache) == set("acd")


def test_in_training_an_evicted_entity_opens_anew():
    cache = EntityCache(1, 30, saes_training)
    (chunk,) = replayed("abaa", cache)
    assert chunk.correct.tolist() == [False, False, True]
    assert cache.opened == 3


def test_chunks_hold_the_same_rows_whatever_their_size():
    labels = "abacbddaecab"
    whole, small = (replayed(labels, EntityCache(3, 2, saes_training), batch_pairs=size) for size in (1000, 5))
    assert len(whole) == 1 < len(small)
    assert np.array_equal(whole[0].correct, np.concatenate([chunk.correct for chunk in small]))
    assert np.array_equal(whole[0].pairs.features, np.concatenate([chunk.pairs.features for chunk in small]))


@pytest.mark.parametrize(("archive", "last"), [(None, 5), (Archive(), 0), (Archive(capacity=1), 5)])
def test_a_name_recalls_an_entity_that_is_still_archived(archive, last):
    assert follow(EntityCache(2, 30, saes_inference, archive), "abcdea")[-1] == last


def test_the_archive_keeps_a_main_character_longest():
    assert follow(EntityCache(1, 30, saes_inference, Archive(capacity=5)), "aaabcdefghija")[-1] == 0


@pytest.mark.parametrize("eviction", ["saes", "lru", "dual"])
@given(st.text("abcdefghij", max_size=200), st.integers(1, 5), st.integers(2, 12), st.integers(0, 12))
def test_the_cache_never_exceeds_tau1_by_tau2_and_loses_no_slot(eviction, labels, tau1, tau2, capacity):
    released = []
    cache = EntityCache(tau1, tau2, AT_PREDICTION[eviction], Archive(capacity) if capacity else None, released.append)
    owners = {}
    for step, label in enumerate(labels):
        member = Member(step, label, False, (label,))
        candidates = cache.candidates(member)
        assert not {kept for entity in candidates for kept in entity.members} & set(released)
        owners[cache.add(member, next((e for e in candidates if owners[e.id] == label), None)).id] = label
        for entities in (candidates, cache.entities):
            assert len(entities) <= tau1
            assert all(len(entity.members) <= tau2 for entity in entities)
        cached = sum(len(entity.members) for entity in cache.entities)
        assert 0 <= step + 1 - len(released) - cached <= capacity
    assert len(set(released)) == len(released)
