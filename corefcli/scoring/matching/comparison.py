"""One key document against its response: the entities that count, and how they overlap."""

from collections.abc import Iterable
from functools import cached_property

from corefcli.document import Document
from corefcli.scoring.matching.alignment import align
from corefcli.scoring.matching.placing import Chain, Placed, place_entities
from corefcli.scoring.settings import Match, Rules, Scorer

Overlap = list[dict[int, int]]  # for each entity: how many of its mentions each entity of the other side has


class Side:
    """The entities of the key or of the response."""

    def __init__(self, chains: list[Chain]) -> None:
        self.chains = chains
        self.sizes = [len(chain) for chain in chains]
        self.size = sum(self.sizes)
        # Both official scorers look a mention up in the last entity that has it.
        self.entity_of = {mention.id: entity for entity, chain in enumerate(chains) for mention in chain}
        self.has_repeats = len(self.entity_of) < self.size

    @cached_property
    def entities_of(self) -> dict[int, list[int]]:
        """Every entity that has the mention, once for each time that it does."""
        entities: dict[int, list[int]] = {}
        for entity, chain in enumerate(self.chains):
            for mention in chain:
                entities.setdefault(mention.id, []).append(entity)
        return entities


class Comparison:
    def __init__(self, key: Document, response: Document, rules: Rules) -> None:
        self.scorer, self.match = rules.scorer, rules.match
        key_chains, response_chains = place_entities(key, response, heads_differ=rules.match is Match.HEAD)
        self.key_repeats, self.response_repeats = _repeats(key_chains), _repeats(response_chains)
        key_chains, response_chains = _scored(key, key_chains, rules), _scored(response, response_chains, rules)
        self.partners = align(key_chains, response_chains, rules)
        if self.response_repeats and rules.scorer is Scorer.CONLL:
            response_chains = _without_repeats_of(set(self.partners.values()), response_chains)
        self.key, self.response = Side(key_chains), Side(response_chains)

        # corefud-scorer keeps both directions in one table, and takes a mention that is not in it to stand for
        # itself. That goes wrong where a zero's partner has the ID of another zero; agreeing with it means
        # going wrong in the same way.
        unlike = {key_id: response_id for key_id, response_id in self.partners.items() if key_id != response_id}
        self._counterparts = unlike | {response_id: key_id for key_id, response_id in unlike.items()}
        self.confused_zeros = sum(
            key_id in self.response.entity_of or response_id in self.key.entity_of
            for key_id, response_id in unlike.items()
        )

        self.key_overlap = self._overlap(self.key, self.response)
        self.response_overlap = self._overlap(self.response, self.key)

    def counterpart(self, mention: Placed) -> int:
        """The id under which the other side is searched for this mention."""
        return self._counterparts.get(mention.id, mention.id)

    def _overlap(self, side: Side, other: Side) -> Overlap:
        return [_count(map(other.entity_of.get, map(self.counterpart, chain))) for chain in side.chains]

    def overlap_with_every_entity(self, side: Side) -> Overlap:
        """Like `key_overlap` and `response_overlap`, but a mention of several entities counts for each of them."""
        other, overlap = (self.response, self.key_overlap) if side is self.key else (self.key, self.response_overlap)
        if not other.has_repeats:
            return overlap
        return [
            _count(entity for mention in chain for entity in set(other.entities_of.get(self.counterpart(mention), ())))
            for chain in side.chains
        ]


def _count(entities: Iterable[int | None]) -> dict[int, int]:
    # Counter takes several times as long to set up, and most entities have one mention.
    counts: dict[int, int] = {}
    for entity in entities:
        if entity is not None:
            counts[entity] = counts.get(entity, 0) + 1
    return counts


def _repeats(chains: list[Chain]) -> int:
    spans = [mention.parts for chain in chains for mention in chain]
    return len(spans) - len(set(spans))


def _scored(document: Document, chains: list[Chain], rules: Rules) -> list[Chain]:
    """The entities that count, in the official scorer's order, which decides where a repeated mention belongs."""
    named = [(chain, entity.id or "") for chain, entity in zip(chains, document.entities, strict=True) if chain]
    if rules.scorer is Scorer.CONLL:
        # It numbers entities as it meets them, on each word the one-word mentions first, and lists mentions
        # as they close.
        chains = [sorted(chain, key=lambda m: (m.end, m.size)) for chain, _ in named]
        chains.sort(key=lambda chain: min((m.start, m.size > 1) for m in chain))
    else:
        named.sort(key=lambda item: (min((m.start, -m.size, m.end) for m in item[0]), item[1]))
        chains = [list({m.id: m for m in reversed(chain)}.values())[::-1] for chain, _ in named]
    if rules.singletons:
        return chains
    return [chain for chain in chains if any(mention.id != chain[0].id for mention in chain)]


def _without_repeats_of(matched: set[int], chains: list[Chain]) -> list[Chain]:
    """scorer.pl keeps only the first copy of a mention that is in the key, and every copy of one that is not."""
    seen: set[int] = set()
    kept: list[Chain] = [[] for _ in chains]
    for chain, target in zip(chains, kept, strict=True):
        for mention in chain:
            if mention.id not in seen:
                target.append(mention)
            if mention.id in matched:
                seen.add(mention.id)
    return [chain for chain in kept if chain]
