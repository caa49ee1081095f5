"""BLANC's coreference and non-coreference links, counted without listing them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import comb

from corefcli.scoring.matching.comparison import Comparison, Side
from corefcli.scoring.metrics.counts import Counts
from corefcli.scoring.settings import Scorer

Membership = frozenset[int]  # the entities that have a mention


def blanc(pair: Comparison) -> tuple[Counts, Counts]:
    if pair.scorer is Scorer.CONLL and (pair.key.has_repeats or pair.response.has_repeats):
        shared, key, response = _shared_distinct(pair), _distinct(pair.key), _distinct(pair.response)
    else:
        shared, key, response = _shared(pair), _all(pair.key), _all(pair.response)
    return Counts(shared[0], key[0], shared[0], response[0]), Counts(shared[1], key[1], shared[1], response[1])


def _pairs_within(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)


def _all(side: Side) -> tuple[int, int]:
    links = _pairs_within(side.sizes)
    return links, comb(side.size, 2) - links


def _shared(pair: Comparison) -> tuple[int, int]:
    by_key = [sum(shared.values()) for shared in pair.key_overlap]
    by_response = [0] * len(pair.response.chains)
    links = 0
    for shared in pair.key_overlap:
        for entity, count in shared.items():
            by_response[entity] += count
            links += comb(count, 2)
    return links, comb(sum(by_key), 2) - _pairs_within(by_key) - _pairs_within(by_response) + links


# scorer.pl collects links in sets. With repeated mentions, a link then counts once however often it arises,
# a pair can be in both classes, and a mention can be linked to itself.


def _distinct(side: Side) -> tuple[int, int]:
    copies = side.entities_of.values()
    memberships = [frozenset(entities) for entities in copies]
    self_links = sum(len(set(entities)) < len(entities) for entities in copies)
    self_non_links = sum(len(membership) > 1 for membership in memberships)
    return _sharing_an_entity(memberships) + self_links, _in_different_entities(memberships) + self_non_links


def _shared_distinct(pair: Comparison) -> tuple[int, int]:
    # A mention that is in the key has only one copy left in the response.
    by_response = defaultdict(list)
    for key_id, response_id in pair.partners.items():
        by_response[pair.response.entity_of[response_id]].append(frozenset(pair.key.entities_of[key_id]))
    groups = by_response.values()
    non_links = _in_different_entities([membership for group in groups for membership in group])
    return sum(map(_sharing_an_entity, groups)), non_links - sum(map(_in_different_entities, groups))


def _in_different_entities(memberships: list[Membership]) -> int:
    inseparable = Counter(membership for membership in memberships if len(membership) == 1)
    return comb(len(memberships), 2) - _pairs_within(inseparable.values())


def _sharing_an_entity(memberships: list[Membership]) -> int:
    kinds = Counter(memberships)
    sizes = Counter(entity for membership in memberships for entity in membership)
    kinds_of = defaultdict(list)
    for kind in kinds:
        for entity in kind:
            kinds_of[entity].append(kind)
    ordered_pairs = 0
    for kind, count in kinds.items():
        # The largest entity is counted by its size, so that a main character is never walked through.
        largest = max(kind, key=sizes.__getitem__)
        others = {other for entity in kind - {largest} for other in kinds_of[entity] if largest not in other}
        ordered_pairs += count * (sizes[largest] - 1 + sum(kinds[other] for other in others))
    return ordered_pairs // 2
