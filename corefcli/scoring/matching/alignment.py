"""Which response mention stands for which key mention."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Set

from corefcli.scoring.matching.assignment import Edge, best_pairing_with_official_ties
from corefcli.scoring.matching.placing import Chain, Placed, overlaps
from corefcli.scoring.settings import Match, Rules, ZeroMatch

Weigh = Callable[[list[Placed], list[Placed]], Iterator[Edge]]


def align(key: list[Chain], response: list[Chain], rules: Rules) -> dict[int, int]:
    """Response id by key id. Zeros are paired first, then identical mentions, then the rest."""
    keys, responses = _distinct(key), _distinct(response)
    partners: dict[int, int] = {}

    def settle(pairs: dict[int, int]) -> None:
        partners.update(pairs)
        for key_id, response_id in pairs.items():
            del keys[key_id], responses[response_id]

    if rules.zero_match is ZeroMatch.DEPENDENT:
        key_zeros, response_zeros = ([m for m in side.values() if m.zero] for side in (keys, responses))
        settle(_pair(key_zeros, response_zeros, _by_dependencies))
    settle({identity: identity for identity in keys if identity in responses})
    if rules.match is not Match.EXACT:
        weigh = _by_head if rules.match is Match.HEAD else _by_containment
        settle(_pair(list(keys.values()), list(responses.values()), weigh))
    return partners


def _distinct(chains: list[Chain]) -> dict[int, Placed]:
    first: dict[int, Placed] = {}
    for chain in chains:
        for mention in chain:
            first.setdefault(mention.id, mention)
    return first


def _pair(keys: list[Placed], responses: list[Placed], weigh: Weigh) -> dict[int, int]:
    keys, responses = sorted(keys, key=Placed.order), sorted(responses, key=Placed.order)
    edges = best_pairing_with_official_ties(list(weigh(keys, responses)), len(keys), len(responses))
    return {keys[row].id: responses[column].id for row, column, _ in edges}


def _by_head(keys: list[Placed], responses: list[Placed]) -> Iterator[Edge]:
    columns_by_head = defaultdict(list)
    for column, response in enumerate(responses):
        columns_by_head[response.head].append(column)
    for row, key in enumerate(keys):
        for column in columns_by_head.get(key.head, ()):
            yield row, column, key.shared_words(responses[column]) / key.size


def _by_containment(keys: list[Placed], responses: list[Placed]) -> Iterator[Edge]:
    for row, column, shared in overlaps(keys, responses):
        if shared == responses[column].size and responses[column].covers(keys[row].head):
            yield row, column, shared / keys[row].size


def _by_dependencies(keys: list[Placed], responses: list[Placed]) -> Iterator[Edge]:
    """Within a sentence: ten times the F1 of the (parent, relation) pairs, plus the F1 of the parents alone."""
    candidates = defaultdict(list)
    for column, response in enumerate(responses):
        if response.zero:
            candidates[response.zero.sentence].append((column, response.zero.deps))
    for row, key in enumerate(keys):
        if key.zero:
            parents = {parent for parent, _ in key.zero.deps}
            for column, deps in candidates.get(key.zero.sentence, ()):
                if weight := 10 * _f1(key.zero.deps, deps) + _f1(parents, {parent for parent, _ in deps}):
                    yield row, column, weight


def _f1(first: Set[object], second: Set[object]) -> float:
    if not (shared := len(first & second)):
        return 0.0
    recall, precision = shared / len(first), shared / len(second)
    return 2 * precision * recall / (precision + recall)
