"""Learning from a larger model: its probabilities of mentions and links, and its vectors of mentions.

The student's heads start as the teacher's, so the two models' vectors mean the same. A vector says more than a link.
"""

from collections.abc import Hashable

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import kl_div, mse_loss

from corefcli.config import TrainingConfig
from corefcli.meic.learning.example import Example
from corefcli.meic.learning.history import PairBatch
from corefcli.meic.learning.links import backpropagate_links, choices, link_loss, pair_tensors, shortlisted
from corefcli.meic.learning.objective import (
    clustering_order,
    extracted,
    found_mentions,
    gold_history,
    mention_loss,
    with_some_hidden,
    zero_loss,
)
from corefcli.meic.network.model import Heads
from corefcli.meic.text.spans import Site, allowed_lengths, site_arrays

_TEMPERATURE = 2.0  # a teacher is surer than it should be, which hides its second choices
_VECTOR_WEIGHT = 4.0
_GOLD_SHARE = 0.5  # of the loss of a document that people have labelled
_NO_CHOICE = -1e4
_RIDGE = 0.02


@torch.no_grad()
def take_over_heads(student: Heads, teacher: Heads, own: Tensor, theirs: Tensor) -> None:
    """Copy the teacher's heads, and fit the layers that read word states to the student's.

    `own` and `theirs` are the two encoders' states of the same words.
    """
    own, theirs = own.cpu().double(), theirs.cpu().double()
    centred = own - own.mean(0)
    gram = centred.T @ centred
    mapping = torch.linalg.solve(gram + _RIDGE * gram.diag().mean() * torch.eye(len(gram)), centred.T @ theirs)
    offset = theirs.mean(0) - own.mean(0) @ mapping
    weights = {name: weight for name, weight in teacher.state_dict().items() if ".datasets." not in name}
    for part, layer in (
        (teacher.extractor, "extractor.neighbours.narrow.0"),
        (teacher.embedder, "embedder.output.0"),
        (teacher.embedder, "embedder.attention"),
    ):
        if (weight := weights.get(f"{layer}.weight")) is None:
            continue
        # The student starts between the teacher's conventions, and learns their differences.
        scale, shift = (1, 0) if part.datasets is None else (each.cpu() for each in part.datasets.mean())
        blocks = weight.cpu().double().unflatten(1, (-1, theirs.shape[1]))  # one for each word that the layer reads
        weights[f"{layer}.weight"] = (blocks @ (mapping * scale).T).flatten(1)
        if (bias := weights.get(f"{layer}.bias")) is not None:
            weights[f"{layer}.bias"] = bias.cpu() + blocks.sum(1) @ (offset * scale + shift)
    student.load_state_dict(weights, strict=False)


def backpropagate_lesson(
    student: Heads,
    teacher: Heads,
    example: Example,
    own: Tensor,
    theirs: Tensor,
    labelled: bool,
    training: TrainingConfig,
    weight: float,
) -> float:
    """Like `backpropagate`, from each model's word states. Unless it is `labelled`, the example is the teacher's."""
    config, gold = student.config, _GOLD_SHARE * labelled
    example = with_some_hidden(example)
    logits = extracted(student, example, own)
    with torch.no_grad():
        wanted = extracted(teacher, example, theirs)
    loss = (1 - gold) * _soft_mention_loss(logits, wanted, example)
    zeros = logits[2] if len(logits) > 2 and not example.has_empty_nodes else None
    if labelled:
        loss = loss + gold * mention_loss(logits[0], logits[1], example.words, example.entities)
        loss = loss if zeros is None else loss + gold * zero_loss(zeros, example.entities, config)

    labels: dict[Site, Hashable] = {**example.entities, **example.quotations}
    unmarked = [site for site in found_mentions(logits[0], logits[1], zeros, example, config) if site not in labels]
    if len(unmarked) <= len(example.entities) // 2:
        labels.update({site: site for site in unmarked})
    if not labels:
        (weight * loss).backward()
        return weight * loss.item()
    roles = clustering_order(example, labels, config.dialogue)
    _, batches = gold_history(config, example.words, roles, labels, training.train_eviction, example.language)
    arguments = student.dataset_tensor(example.dataset), student.tensor(site_arrays(list(roles), config))
    vectors = student.embedder(own, *arguments)
    with torch.no_grad():
        their_vectors = teacher.embedder(theirs, *arguments)
        their_projections = teacher.clusterer.project(their_vectors)
    loss = loss + _VECTOR_WEIGHT * mse_loss(vectors, their_vectors, reduction="sum") / vectors.shape[1]
    if student.embedder.types is not None and teacher.embedder.types is not None:
        loss = loss + _divergence(student.embedder.types(vectors), teacher.embedder.types(their_vectors)) / 2

    def of_links(found: Tensor, batch: PairBatch) -> Tensor:
        with torch.no_grad():
            their_logits = teacher.clusterer(*their_projections, *pair_tensors(batch, found.device))
        soft = _divergence(choices(found, batch, _NO_CHOICE), choices(their_logits, batch, _NO_CHOICE))
        return (1 - gold) * soft + gold * link_loss(found, batch, config.loss)

    projections = student.clusterer.project(vectors)
    batches = shortlisted(student.shortlist, vectors, batches, weight)
    links, gradients = backpropagate_links(student.clusterer, projections, batches, of_links, weight)
    torch.autograd.backward([weight * loss, *projections], [None, *gradients])
    return weight * loss.item() + links


def _divergence(logits: Tensor, wanted: Tensor) -> Tensor:
    own, theirs = ((each / _TEMPERATURE).log_softmax(1) for each in (logits, wanted.detach()))
    return _TEMPERATURE * kl_div(own, theirs, reduction="sum", log_target=True)


def _soft_mention_loss(logits: list[Tensor], wanted: list[Tensor], example: Example) -> Tensor:
    """A word's ends count as far as either model takes it for a start."""
    allowed = torch.from_numpy(allowed_lengths(example.words, logits[1].shape[1])).to(logits[1])
    shares = [None, torch.maximum(logits[0].detach(), wanted[0]).sigmoid()[:, None] * allowed, None]
    total = logits[0].new_zeros(())
    for own, theirs, share in zip(logits, wanted, shares, strict=False):
        own, theirs = own / _TEMPERATURE, theirs / _TEMPERATURE
        found, least = (binary_loss(each, theirs.sigmoid(), share, reduction="sum") for each in (own, theirs))
        total = total + _TEMPERATURE * (found - least)
    return total
