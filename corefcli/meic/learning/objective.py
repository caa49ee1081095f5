"""The training loss of one document, and its gradients."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import cross_entropy

from corefcli.config import Classifier, ModelConfig, TrainEviction, TrainingConfig
from corefcli.language import ENGLISH, Language
from corefcli.meic.learning.example import Example
from corefcli.meic.learning.history import BATCH_PAIRS, PairBatch, replay
from corefcli.meic.learning.links import backpropagate_links, shortlisted
from corefcli.meic.memory.archive import Archive
from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.memory.condense import CONDENSERS
from corefcli.meic.memory.eviction import IN_TRAINING
from corefcli.meic.memory.traits import Lexicon, describe
from corefcli.meic.network.linear import running_means
from corefcli.meic.network.model import Heads, Network
from corefcli.meic.text.dialogue import Role, arrange
from corefcli.meic.text.passages import Passage, Word
from corefcli.meic.text.spans import (
    Site,
    allowed_lengths,
    choose_spans,
    choose_zeros,
    reading_order,
    site_arrays,
    threshold_for,
)
from corefcli.resolving import Stage

# Input often lacks paragraphs, and some corpora have no quotations, so training hides each at times.
_WITHOUT_PARAGRAPHS = 0.4
_WITHOUT_QUOTATIONS = 0.2
_TYPE_WEIGHT = 0.5


class Links(NamedTuple):
    loss: float
    cache: EntityCache
    projections: Sequence[Tensor]  # of the mentions, from which the backward pass has still to go on
    gradients: Sequence[Tensor]
    other_losses: Sequence[Tensor] = ()  # of the mentions' vectors, not yet run backward


def backpropagate(
    network: Network,
    example: Example,
    training: TrainingConfig,
    weight: float,
    encode: Callable[[Passage], Tensor],
    stage: Stage = nullcontext,
) -> tuple[float, EntityCache]:
    """Add the gradient of `weight` times the summed loss to the network's. Gives that loss, and the cache's end."""
    config, words, example = network.config, example.words, with_some_hidden(example)
    with stage("encode"):
        states = network.dropout(torch.cat([encode(passage) for passage in example.passages]))
    with stage("extract"):
        start_logits, end_logits, *zeros = extracted(network, example, states)
        zero_logits = zeros[0] if zeros and not example.has_empty_nodes else None
        losses = [] if example.partial else [weight * mention_loss(start_logits, end_logits, words, example.entities)]
        if zero_logits is not None and not example.partial:
            losses.append(weight * zero_loss(zero_logits, example.entities, config))
        unmarked: list[Site] = []
        if training.false_mentions or example.partial:
            found = found_mentions(start_logits, end_logits, zero_logits, example, config)
            unmarked = [site for site in found if site not in example.entities]
        labels: dict[Site, Hashable] = {**example.entities, **example.quotations}
        # An untrained extractor finds mentions everywhere.
        if not example.partial and len(unmarked) <= len(example.entities) // 2:
            labels.update({site: site for site in unmarked})
    with stage("cluster"):
        links = learn_links(network, example, states, labels, training, weight, unmarked if example.partial else ())
        losses += links.other_losses
    with stage("backward"):
        torch.autograd.backward([*losses, *links.projections], [*[None] * len(losses), *links.gradients])
    return sum(loss.item() for loss in losses) + links.loss, links.cache


def with_some_hidden(example: Example) -> Example:
    if torch.rand(()) < _WITHOUT_PARAGRAPHS:
        passages = [
            replace(each, words=[word._replace(paragraph=0) for word in each.words]) for each in example.passages
        ]
        example = replace(example, passages=passages)
    return replace(example, quotations={}) if torch.rand(()) < _WITHOUT_QUOTATIONS else example


def extracted(network: Heads, example: Example, states: Tensor) -> list[Tensor]:
    """What the extractor gives for all of the example's words, a stretch at a time."""
    parts = states.split([stretch.stop - stretch.start for stretch in example.stretches()])
    outputs = (network.extractor(part, network.dataset_tensor(example.dataset)) for part in parts)
    return list(map(torch.cat, zip(*outputs, strict=True)))


def found_mentions(
    start_logits: Tensor, end_logits: Tensor, zero_logits: Tensor | None, example: Example, config: ModelConfig
) -> list[Site]:
    starts, ends = (logits.detach().cpu().numpy() for logits in (start_logits, end_logits))
    spans = choose_spans(starts, ends, example.words, threshold_for(config, example.singletons))
    zeros = [] if zero_logits is None else choose_zeros(zero_logits.detach().cpu().numpy(), config)
    return [Site(*span) for span in spans] + zeros


def learn_links(
    network: Network,
    example: Example,
    states: Tensor,
    labels: Mapping[Site, Hashable],
    training: TrainingConfig,
    weight: float,
    unlabelled: Iterable[Site] = (),
) -> Links:
    """Run the clusterer forward and backward over the labelled mentions. The others count only towards distances."""
    config = network.config
    roles = clustering_order(example, [*labels, *unlabelled], config.dialogue)
    cache, batches = gold_history(config, example.words, roles, labels, training.train_eviction, example.language)
    sites = [site for site in roles if site in labels]
    dataset = network.dataset_tensor(example.dataset)
    vectors = network.embedder(states, dataset, network.tensor(site_arrays(sites, config)))
    queries, memories = network.clusterer.project(vectors)
    if config.classifier is Classifier.LINEAR and (batches := list(batches)):
        memories = running_means(memories, network.tensor(np.concatenate([batch.owners for batch in batches])))
    batches = shortlisted(network.shortlist, vectors, batches, weight)
    loss, gradients = backpropagate_links(network.clusterer, (queries, memories), batches, config.loss, weight)
    others = []
    if network.embedder.types is not None and example.types:
        types = network.tensor(np.array([example.types.get(site, -1) for site in sites]))
        type_loss = cross_entropy(network.embedder.types(vectors), types, ignore_index=-1, reduction="sum")
        others.append(weight * _TYPE_WEIGHT * type_loss)
    return Links(loss, cache, (queries, memories), gradients, others)


def mention_loss(start_logits: Tensor, end_logits: Tensor, words: Sequence[Word], spans: Iterable[Site]) -> Tensor:
    """Ends are learnt for the true starts and for those predicted wrongly, so that they can still be turned down."""
    max_words = end_logits.shape[1]
    gold = np.zeros(end_logits.shape, bool)
    for start, end, zero, _ in spans:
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
    parents, _, relations, _ = site_arrays([site for site in sites if site.zero], config)
    gold = torch.zeros_like(logits)
    gold[parents, relations - 1] = 1
    return binary_loss(logits, gold, reduction="sum")


def clustering_order(example: Example, spans: Iterable[Site], dialogue: bool) -> dict[Site, Role]:
    """Each mention with its role, in the order that prediction would take them, a stretch at a time."""
    words, ordered = example.words, sorted(spans, key=reading_order)
    roles = {}
    for stretch in example.stretches():
        own = [span for span in ordered if stretch.start <= span.start < stretch.stop]
        shifted = [site.shifted(-stretch.start) for site in own]
        roles.update({own[index]: role for index, role in arrange(shifted, words[stretch], dialogue)})
    return roles


def gold_history(
    config: ModelConfig,
    words: Sequence[Word],
    roles: Mapping[Site, Role],
    labels: Mapping[Site, Hashable],
    eviction: TrainEviction | None = None,
    language: Language = ENGLISH,
    batch_pairs: int = BATCH_PAIRS,
) -> tuple[EntityCache, Iterable[PairBatch]]:
    lexicon = Lexicon.of(config, language)
    steps = {site: step for step, site in enumerate(roles) if site in labels}
    described = [
        describe(words[site.start : site.end], site, step, slot, lexicon, roles[site])
        for slot, (site, step) in enumerate(steps.items())
    ]
    eviction = eviction or TrainEviction(config.eviction)
    # Equation 4 keeps every entity that is still to be mentioned, so it has nothing to recall.
    recalls = config.recall and eviction is not TrainEviction.SAES
    cache = EntityCache(
        *(config.max_entities, config.max_mentions, IN_TRAINING[eviction], Archive() if recalls else None),
        condenser=CONDENSERS[config.condense],
    )
    members, traits = [member for member, _ in described], np.array([traits for _, traits in described], np.int64)
    return cache, replay(members, traits, [labels[site] for site in steps], cache, config, batch_pairs)
