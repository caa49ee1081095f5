import random

import pytest
import torch

from benchmarks.padded import padded_logits
from corefcli.config import EncoderConfig, Loss, ModelConfig
from corefcli.meic.learning.links import backpropagate_links, link_loss
from corefcli.meic.learning.objective import gold_history
from corefcli.meic.network.clusterer import Clusterer
from corefcli.meic.text.dialogue import Role
from corefcli.meic.text.passages import Word
from corefcli.meic.text.spans import Site


def set_up(seed, pair_width):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    config = ModelConfig(EncoderConfig("unused"), attention_heads=4, pair_width=pair_width)
    clusterer = Clusterer(config, 16).double().eval()
    for weight in clusterer.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    texts = ["she", "Ann", "Lee", "the", "girl"]
    words = [Word(rng.choice(texts), i // 7, 1, rng.random() < 0.3, i // 11, rng.randrange(3)) for i in range(900)]
    spans = [Site(2 * i, 2 * i + rng.randint(1, 3)) for i in range(400)]
    roles = {span: rng.choice(list(Role)) for span in spans}
    _, chunks = gold_history(config, words, roles, {span: rng.randrange(9) for span in spans})
    return clusterer, torch.randn(len(spans), 16, dtype=torch.float64, requires_grad=True), list(chunks)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("pair_width", "kind"), [(0, Loss.SIGMOID), (8, Loss.SOFTMAX)])
def test_the_fast_form_equals_the_padded_one_in_outputs_and_gradients(seed, pair_width, kind):
    clusterer, mentions, chunks = set_up(seed, pair_width)
    assert len(chunks) > 1
    leaves = [mentions, *clusterer.parameters()]
    projections = clusterer.project(mentions)
    padded_loss = 0
    for chunk in chunks:
        indices = [torch.from_numpy(array) for array in chunk.pairs]
        padded = padded_logits(clusterer, mentions, *indices)
        torch.testing.assert_close(clusterer(*projections, *indices), padded)
        padded_loss += link_loss(padded, chunk, kind)

    fast_loss, gradients = backpropagate_links(clusterer, projections, chunks, kind, 1.0)
    torch.autograd.backward(projections, gradients)
    assert fast_loss == pytest.approx(padded_loss.item())
    for leaf, expected in zip(leaves, torch.autograd.grad(padded_loss, leaves), strict=True):
        assert expected.abs().max() > 0
        torch.testing.assert_close(leaf.grad, expected)


@pytest.mark.parametrize("pair_width", [0, 8, 12])
def test_a_mention_placed_alone_gets_the_padded_forms_logits(pair_width):
    clusterer, mentions, chunks = set_up(0, pair_width)
    row_mention, pair_row, pair_member, features = map(torch.from_numpy, chunks[-1].pairs)
    padded = padded_logits(clusterer, mentions, row_mention, pair_row, pair_member, features)
    queries, memories = clusterer.project(mentions)
    rows = int((row_mention == row_mention[0]).sum())
    own = pair_row < rows
    pairs = torch.zeros(rows, dtype=torch.int64), pair_row[own], pair_member[own], features[own]
    torch.testing.assert_close(clusterer(queries[row_mention[:1]], memories, *pairs), padded[:rows])


def test_the_softmax_loss_is_cross_entropy_with_a_zero_for_new():
    _, _, (chunk, *_) = set_up(0, 8)
    logits = torch.randn(len(chunk.correct))
    expected = 0
    for mention in set(chunk.pairs.row_mention):
        rows = chunk.pairs.row_mention == mention
        target = [*chunk.correct[rows], True].index(True)
        expected -= torch.cat([logits[rows], torch.zeros(1)]).log_softmax(0)[target]
    torch.testing.assert_close(link_loss(logits, chunk, Loss.SOFTMAX), expected)
