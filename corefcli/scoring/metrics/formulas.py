"""The metrics of one document, each as counts."""

from collections.abc import Callable
from math import comb

from corefcli.scoring.matching.assignment import best_pairing
from corefcli.scoring.matching.comparison import Comparison, Overlap, Side
from corefcli.scoring.matching.placing import Placed, overlaps
from corefcli.scoring.metrics.blanc import blanc
from corefcli.scoring.metrics.counts import Counts, Tally
from corefcli.scoring.settings import Scorer


def tally(pair: Comparison) -> Tally:
    links, non_links = blanc(pair)
    return Tally(
        muc=muc(pair),
        bcub=b_cubed(pair),
        ceafe=ceaf_entities(pair),
        ceafm=ceaf_mentions(pair),
        links=links,
        non_links=non_links,
        lea=lea(pair),
        mor=mention_overlap_ratio(pair),
        zero=zero_anaphors(pair),
        mentions=mention_detection(pair),
    )


def mention_detection(pair: Comparison) -> Counts:
    return Counts(len(pair.partners), len(pair.key.entity_of), len(pair.partners), len(pair.response.entity_of))


def muc(pair: Comparison) -> Counts:
    """The links, of the fewest that hold each entity together, which the other side keeps."""

    def kept(overlap: Overlap) -> int:
        return sum(sum(shared.values()) - len(shared) for shared in overlap)

    precision_hits = kept(pair.response_overlap)
    # scorer.pl counts on the response only. The two counts differ only if mentions are repeated.
    recall_hits = precision_hits if pair.scorer is Scorer.CONLL else kept(pair.key_overlap)
    key_links, response_links = (side.size - len(side.chains) for side in (pair.key, pair.response))
    return Counts(recall_hits, key_links, precision_hits, response_links)


def b_cubed(pair: Comparison) -> Counts:
    """For each mention, the share of its entity that the other side also puts with it."""

    def hits(side: Side, overlap: Overlap) -> float:
        return sum(sum(n * n for n in shared.values()) / size for shared, size in zip(overlap, side.sizes, strict=True))

    if pair.scorer is Scorer.CONLL:
        recall_hits, precision_hits = _b_cubed_by_response_mention(pair)
    else:
        recall_hits, precision_hits = hits(pair.key, pair.key_overlap), hits(pair.response, pair.response_overlap)
    return Counts(recall_hits, pair.key.size, precision_hits, pair.response.size)


def _b_cubed_by_response_mention(pair: Comparison) -> tuple[float, float]:
    """scorer.pl's way, which gives other numbers where the key repeats a mention."""
    recall_hits = precision_hits = 0.0
    for chain, shared in zip(pair.response.chains, pair.overlap_with_every_entity(pair.response), strict=True):
        for mention in chain:
            if (entity := pair.key.entity_of.get(pair.counterpart(mention))) is not None:
                recall_hits += shared[entity] / pair.key.sizes[entity]
                precision_hits += shared[entity] / len(chain)
    return recall_hits, precision_hits


def ceaf_entities(pair: Comparison) -> Counts:
    """CEAF with Luo's φ4, the Dice coefficient of two entities."""
    hits = _ceaf(pair, lambda shared, both_sizes: 2 * shared / both_sizes)
    return Counts(hits, len(pair.key.chains), hits, len(pair.response.chains))


def ceaf_mentions(pair: Comparison) -> Counts:
    """CEAF with Luo's φ3, the number of mentions that two entities share."""
    hits = _ceaf(pair, lambda shared, _: shared)
    return Counts(hits, pair.key.size, hits, pair.response.size)


def _ceaf(pair: Comparison, similarity: Callable[[int, int], float]) -> float:
    edges = [
        (row, column, similarity(shared, pair.key.sizes[row] + pair.response.sizes[column]))
        for row, overlap in enumerate(pair.overlap_with_every_entity(pair.key))
        for column, shared in overlap.items()
    ]
    total = 0.0
    for _, _, weight in sorted(best_pairing(edges)):
        # scorer.pl goes by way of a cost, and the rounding error shows once it has cut its digits.
        total += 1 - (1 - weight) if pair.scorer is Scorer.CONLL else weight
    return total


def lea(pair: Comparison) -> Counts:
    """For each entity, weighted by its size, the share of its links that the other side has."""

    def hits(side: Side, overlap: Overlap, other: Side) -> float:
        total = 0.0
        for size, shared in zip(side.sizes, overlap, strict=True):
            if size == 1:  # a singleton's one link is to itself
                total += any(other.sizes[entity] == 1 for entity in shared)
            else:
                total += size * sum(comb(n, 2) for n in shared.values()) / comb(size, 2)
        return total

    key, response = pair.key, pair.response
    return Counts(
        hits(key, pair.key_overlap, response), key.size, hits(response, pair.response_overlap, key), response.size
    )


def mention_overlap_ratio(pair: Comparison) -> Counts:
    """The words shared by mentions paired for the greatest overlap, whatever their entities and heads."""
    keys, responses = (
        sorted((mention for chain in side.chains for mention in chain), key=lambda mention: mention.start)
        for side in (pair.key, pair.response)
    )
    hits = sum(shared for _, _, shared in best_pairing(list(overlaps(keys, responses))))
    return Counts(hits, sum(mention.size for mention in keys), hits, sum(mention.size for mention in responses))


def zero_anaphors(pair: Comparison) -> Counts:
    """The zeros, other than an entity's first mention, that the response links to one of their antecedents."""
    if not any(mention.zero for side in (pair.key, pair.response) for chain in side.chains for mention in chain):
        return Counts()
    entity_of = pair.response.entity_of
    openers = {min(chain, key=Placed.order).id for chain in pair.response.chains}
    right = key_anaphors = answered = 0
    judged = set()
    for chain in pair.key.chains:
        antecedent_entities = set()
        for index, mention in enumerate(sorted(chain, key=Placed.order)):
            # Here, unlike in the other metrics, corefud-scorer prefers an identical mention to the aligned one.
            partner = mention.id if mention.id in entity_of else pair.counterpart(mention)
            entity = entity_of.get(partner)
            if index and mention.zero:
                key_anaphors += 1
                if entity is not None and partner not in openers:
                    judged.add(partner)
                    answered += 1
                    right += entity in antecedent_entities
            antecedent_entities.add(entity)
    accounted_for = openers | judged
    invented = sum(1 for chain in pair.response.chains for m in chain if m.zero and m.id not in accounted_for)
    return Counts(right, key_anaphors, right, answered + invented)
