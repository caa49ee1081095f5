"""The training loss of one document, and its gradients."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from corefcli.config import Classifier, Loss, ModelConfig, TrainEviction, TrainingConfig
from corefcli.meic.cache import EntityCache
from corefcli.meic.condense import CONDENSERS
from corefcli.meic.dialogue import Role, arrange
from corefcli.meic.eviction import IN_TRAINING
from corefcli.meic.history import CHUNK_PAIRS, Chunk, replay
from corefcli.meic.linear import running_means
from corefcli.meic.network import Network
from corefcli.meic.passages import Passage, Word
from corefcli.meic.spans import (
    Site,
    allowed_lengths,
    choose_spans,
    choose_zeros,
    reading_order,
    site_arrays,
    threshold_for,
)
from corefcli.meic.traits import Lexicon, describe
from corefcli.resolving import Stage


@dataclass(frozen=True)
class Example:
    passages: list[Passage]
    entities: Mapping[Site, int]  # each gold mention's entity
    singletons: bool = True  # whether its dataset marks them
    has_empty_nodes: bool = False  # among its words; if not, its zeros are to be predicted

    @property
    def words(self) -> list[Word]:
        return [word for passage in self.passages for word in passage.words]

    def stretches(self) -> Iterator[slice]:
        """The words of each passage, with passages that share a sentence joined."""
        start = end = 0
        for passage in self.passages:
            end += len(passage.words)
            if passage.words[-1].words_left == 1:
                yield slice(start, end)
                start = end


class Links(NamedTuple):
    loss: float
    cache: EntityCache
    projections: Sequence[Tensor]  # of the mentions, from which the backward pass has still to go on
    gradients: Sequence[Tensor]


def backpropagate(
    network: Network,
    example: Example,
    training: TrainingConfig,
    weight: float,
    encode: Callable[[Passage], Tensor],
    stage: Stage = nullcontext,
) -> tuple[float, EntityCache]:
    """Add the gradient of `weight` times the summed loss to the network's. Gives that loss, and the cache's end."""
    config, words = network.config, example.words
    with stage("encode"):
        states = network.dropout(torch.cat([encode(passage) for passage in example.passages]))
    with stage("extract"):
        parts = states.split([stretch.stop - stretch.start for stretch in example.stretches()])
        start_logits, end_logits, *zeros = map(torch.cat, zip(*map(network.extractor, parts), strict=True))
        zero_logits = zeros[0] if zeros and not example.has_empty_nodes else None
        loss = weight * mention_loss(start_logits, end_logits, words, example.entities)
        if zero_logits is not None:
            loss = loss + weight * zero_loss(zero_logits, example.entities, config)
        labels: dict[Site, Hashable] = dict(example.entities)
        if training.false_mentions:
            starts, ends = (logits.detach().cpu().numpy() for logits in (start_logits, end_logits))
            found = [
                Site(*span) for span in choose_spans(starts, ends, words, threshold_for(config, example.singletons))
            ]
            if zero_logits is not None:
                found += choose_zeros(zero_logits.detach().cpu().numpy(), config)
            false = [site for site in found if site not in labels]
            # An untrained extractor finds mentions everywhere.
            if len(false) <= len(labels) // 2:
                labels.update({site: site for site in false})
    with stage("cluster"):
        links = learn_links(network, example, states, labels, training, weight)
    with stage("backward"):
        torch.autograd.backward([loss, *links.projections], [None, *links.gradients])
    return loss.item() + links.loss, links.cache


def learn_links(
    network: Network,
    example: Example,
    states: Tensor,
    labels: Mapping[Site, Hashable],
    training: TrainingConfig,
    weight: float,
) -> Links:
    """Run the clusterer forward and backward over the labelled mentions."""
    config = network.config
    roles = clustering_order(example, labels, config.dialogue)
    cache, chunks = gold_history(config, example.words, roles, labels, training.train_eviction)
    sites = network.tensor(site_arrays(list(roles), config))
    asking, asked = network.clusterer.project(network.embedder(states, *sites))
    if config.classifier is Classifier.LINEAR and (chunks := list(chunks)):
        asked = running_means(asked, network.tensor(np.concatenate([chunk.owners for chunk in chunks])))
    loss, gradients = backpropagate_links(network.clusterer, (asking, asked), chunks, config.loss, weight)
    return Links(loss, cache, (asking, asked), gradients)


def mention_loss(start_logits: Tensor, end_logits: Tensor, words: Sequence[Word], spans: Iterable[Site]) -> Tensor:
    """Ends are learnt for the true starts and for those predicted wrongly, so that they can still be turned down."""
    max_words = end_logits.shape[1]
    gold = np.zeros(end_logits.shape, bool)
    for start, end, zero in spans:
        if not zero and end - start <= max_words:
            gold[start, end - start - 1] = True
    ends = torch.from_numpy(gold).to(end_logits.device)
    starts = ends.any(1)
    judged = (starts | (start_logits > 0))[:, None] & torch.from_numpy(allowed_lengths(words, max_words)).to(
        ends.device
    )
    return binary_loss(start_logits, starts.float(), reduction="sum") + binary_loss(
        end_logits, ends.float(), judged.float(), reduction="sum"
    )


def zero_loss(logits: Tensor, sites: Iterable[Site], config: ModelConfig) -> Tensor:
    parents, _, relations = site_arrays([site for site in sites if site.zero], config)
    gold = torch.zeros_like(logits)
    gold[parents, relations - 1] = 1
    return binary_loss(logits, gold, reduction="sum")


def clustering_order(example: Example, spans: Iterable[Site], dialogue: bool) -> dict[Site, Role]:
    """Each mention with its role, in the order that prediction would take them, a stretch at a time."""
    words, ordered = example.words, sorted(spans, key=reading_order)
    roles = {}
    for stretch in example.stretches():
        own = [span for span in ordered if stretch.start <= span.start < stretch.stop]
        shifted = [Site(start - stretch.start, end - stretch.start, zero) for start, end, zero in own]
        roles.update({own[index]: role for index, role in arrange(shifted, words[stretch], dialogue)})
    return roles


def gold_history(
    config: ModelConfig,
    words: Sequence[Word],
    roles: Mapping[Site, Role],
    labels: Mapping[Site, Hashable],
    eviction: TrainEviction | None = None,
    chunk_pairs: int = CHUNK_PAIRS,
) -> tuple[EntityCache, Iterable[Chunk]]:
    lexicon = Lexicon.of(config)
    described = [
        describe(words[site.start : site.end], site, step, step, lexicon, role)
        for step, (site, role) in enumerate(roles.items())
    ]
    policy = IN_TRAINING[eviction or TrainEviction(config.eviction)]
    cache = EntityCache(config.max_entities, config.max_mentions, policy, condenser=CONDENSERS[config.condense])
    members, traits = [member for member, _ in described], np.array([traits for _, traits in described], np.int64)
    latest_only = config.classifier is Classifier.LINEAR
    return cache, replay(members, traits, [labels[span] for span in roles], cache, chunk_pairs, latest_only)


def backpropagate_links(
    clusterer: nn.Module, projections: Sequence[Tensor], chunks: Iterable[Chunk], kind: Loss, weight: float
) -> tuple[float, list[Tensor]]:
    """The clusterer's loss, and its gradient with respect to `projections`.

    Each chunk's graph is run backward and freed before the next is built, so memory is that of one chunk.
    """
    leaves = [projection.detach().requires_grad_() for projection in projections]
    total = 0.0
    for chunk in chunks:
        indices = [torch.from_numpy(array).to(leaves[0].device) for array in chunk.pairs]
        loss = weight * link_loss(clusterer(*leaves, *indices), chunk, kind)
        loss.backward()
        total += loss.item()
    return total, [torch.zeros_like(leaf) if leaf.grad is None else leaf.grad for leaf in leaves]


def link_loss(logits: Tensor, chunk: Chunk, kind: Loss) -> Tensor:
    correct = torch.from_numpy(chunk.correct).to(logits)
    if kind is Loss.SIGMOID:
        return binary_loss(logits, correct, reduction="sum")
    # Column 0 is "new", with a fixed logit of 0. That keeps the paper's rule: link if the best logit is above 0.
    _, first_rows, mentions = np.unique(chunk.pairs.row_mention, return_index=True, return_inverse=True)
    columns = np.arange(len(mentions)) - first_rows[mentions] + 1
    table = logits.new_full((len(first_rows), columns.max() + 1), -torch.inf)
    table[:, 0] = 0
    table[mentions, columns] = logits
    return table.logsumexp(1).sum() - (logits * correct).sum()
