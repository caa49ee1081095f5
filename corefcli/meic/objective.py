"""The training loss of one document, and its gradients."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from corefcli.config import Loss, ModelConfig, TrainingConfig
from corefcli.document import Span
from corefcli.meic.cache import EntityCache, saes_training
from corefcli.meic.clusterer import Clusterer
from corefcli.meic.engine import Stage
from corefcli.meic.history import CHUNK_PAIRS, Chunk, replay
from corefcli.meic.network import Network
from corefcli.meic.pairs import describe
from corefcli.meic.passages import Passage, Word
from corefcli.meic.spans import allowed_lengths, choose_spans, reading_order


@dataclass(frozen=True)
class Example:
    passages: list[Passage]
    entities: Mapping[Span, int]  # each gold mention's entity

    @property
    def words(self) -> list[Word]:
        return [word for passage in self.passages for word in passage.words]


def backpropagate(
    network: Network,
    example: Example,
    training: TrainingConfig,
    weight: float,
    encode: Callable[[Passage], Tensor],
    stage: Stage = nullcontext,
) -> tuple[float, EntityCache]:
    """Add the gradient of `weight` times the summed loss to the network's. Gives that loss, and the cache's end."""
    words = example.words
    with stage("encode"):
        states = network.dropout(torch.cat([encode(passage) for passage in example.passages]))
    with stage("extract"):
        start_logits, end_logits = network.extractor(states)
        loss = weight * mention_loss(start_logits, end_logits, words, example.entities)
        labels: dict[Span, Hashable] = dict(example.entities)
        if training.false_mentions:
            found = choose_spans(start_logits.detach().cpu().numpy(), end_logits.detach().cpu().numpy(), words)
            false = [span for span in found if span not in labels]
            # An untrained extractor finds mentions everywhere.
            if len(false) <= len(labels) // 2:
                labels.update({span: span for span in false})
    with stage("cluster"):
        spans = sorted(labels, key=reading_order)
        cache, chunks = gold_history(network.config, words, spans, [labels[span] for span in spans])
        starts, ends = network.tensor(np.array(spans, np.int64).reshape(-1, 2)).unbind(1)
        projections = network.clusterer.project(network.embedder(states, starts, ends))
        link_loss, gradients = backpropagate_links(network.clusterer, projections, chunks, network.config.loss, weight)
    with stage("backward"):
        torch.autograd.backward([loss, *projections], [None, *gradients])
    return loss.item() + link_loss, cache


def mention_loss(start_logits: Tensor, end_logits: Tensor, words: Sequence[Word], spans: Iterable[Span]) -> Tensor:
    """Ends are learnt for the true starts and for those predicted wrongly, so that they can still be turned down."""
    max_words = end_logits.shape[1]
    gold = np.zeros(end_logits.shape, bool)
    for start, end in spans:
        if end - start <= max_words:
            gold[start, end - start - 1] = True
    ends = torch.from_numpy(gold).to(end_logits.device)
    starts = ends.any(1)
    judged = (starts | (start_logits > 0))[:, None] & torch.from_numpy(allowed_lengths(words, max_words)).to(
        ends.device
    )
    return binary_loss(start_logits, starts.float(), reduction="sum") + binary_loss(
        end_logits, ends.float(), judged.float(), reduction="sum"
    )


def gold_history(
    config: ModelConfig,
    words: Sequence[Word],
    spans: Sequence[Span],
    labels: Sequence[Hashable],
    chunk_pairs: int = CHUNK_PAIRS,
) -> tuple[EntityCache, Iterable[Chunk]]:
    pronouns = frozenset(config.pronouns)
    described = [describe(words[start:end], start, step, step, pronouns) for step, (start, end) in enumerate(spans)]
    cache = EntityCache(config.max_entities, config.max_mentions, saes_training)
    traits = np.array([traits for _, traits in described], np.int64)
    return cache, replay([member for member, _ in described], traits, labels, cache, chunk_pairs)


def backpropagate_links(
    clusterer: Clusterer, projections: Sequence[Tensor], chunks: Iterable[Chunk], kind: Loss, weight: float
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
