"""The loss of the links, a batch of pairs at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from corefcli.config import Loss
from corefcli.meic.learning.history import PairBatch
from corefcli.meic.network.shortlist import Shortlist

LinkLoss = Callable[[Tensor, PairBatch], Tensor]


def link_loss(logits: Tensor, batch: PairBatch, kind: Loss) -> Tensor:
    correct = torch.from_numpy(batch.correct).to(logits)
    if kind is Loss.SIGMOID:
        return binary_loss(logits, correct, reduction="sum")
    return choices(logits, batch).logsumexp(1).sum() - (logits * correct).sum()


def choices(logits: Tensor, batch: PairBatch, padding: float = -torch.inf) -> Tensor:
    """(mentions, 1 + most candidates).

    Column 0 is "new", with a fixed logit of 0. That keeps the paper's rule: link if the best logit is above 0.
    """
    _, first_rows, mentions = np.unique(batch.pairs.row_mention, return_index=True, return_inverse=True)
    columns = np.arange(len(mentions)) - first_rows[mentions] + 1
    table = logits.new_full((len(first_rows), columns.max() + 1), padding)
    table[:, 0] = 0
    table[mentions, columns] = logits
    return table


def pair_tensors(batch: PairBatch, device: torch.device) -> list[Tensor]:
    return [torch.from_numpy(array).to(device) for array in batch.pairs]


def backpropagate_links(
    clusterer: nn.Module,
    projections: Sequence[Tensor],
    batches: Iterable[PairBatch],
    kind: Loss | LinkLoss,
    weight: float,
) -> tuple[float, list[Tensor]]:
    """The clusterer's loss, and its gradient with respect to `projections`.

    Each batch's graph is run backward and freed before the next is built, so memory is that of one batch.
    """
    leaves = [projection.detach().requires_grad_() for projection in projections]
    total = 0.0
    for batch in batches:
        logits = clusterer(*leaves, *pair_tensors(batch, leaves[0].device))
        loss = weight * (link_loss(logits, batch, kind) if isinstance(kind, Loss) else kind(logits, batch))
        loss.backward()
        total += loss.item()
    return total, [torch.zeros_like(leaf) if leaf.grad is None else leaf.grad for leaf in leaves]


def shortlisted(
    shortlist: Shortlist | None, vectors: Tensor, batches: Iterable[PairBatch], weight: float
) -> Iterator[PairBatch]:
    """Each mention with only its best candidates and its right one. The shortlist gets its gradients on the way.

    It sends none to the mentions' vectors, which are there to serve the clusterer.
    """
    if shortlist is None:
        yield from batches
        return
    sketches = shortlist.sketch(vectors.detach())
    leaf = sketches.detach().requires_grad_()
    for batch in batches:
        logits = shortlist(leaf, *pair_tensors(batch, leaf.device))
        (weight * link_loss(logits, batch, Loss.SOFTMAX)).backward()
        mentions = batch.pairs.row_mention  # ascending
        ranks = np.empty_like(mentions)
        ranks[np.lexsort((-logits.detach().cpu().numpy(), mentions))] = np.arange(len(mentions))
        kept = (ranks - np.searchsorted(mentions, mentions) < shortlist.size) | batch.correct
        yield PairBatch(batch.pairs.only(kept), batch.correct[kept], batch.owners)
    if leaf.grad is not None:
        sketches.backward(leaf.grad)
