import numpy as np
import pytest
import torch

from corefcli.config import LinkOptions
from corefcli.document import Text
from corefcli.formats.reading import read_documents
from corefcli.meic.memory.block import PairBlock
from corefcli.meic.memory.pairs import PairBuilder
from corefcli.meic.resolver import MeicResolver
from corefcli.meic.torch_engine import TorchEngine
from tests.tiny import make_network, make_talkative


@pytest.fixture
def text(stories):
    return Text([sentence for document in read_documents(stories) for sentence in document.sentences] * 2)


def resolution_of(network, text, **options):
    return MeicResolver(TorchEngine(network), LinkOptions(**options)).resolve(text)


@pytest.mark.parametrize("limits", [(3, 2), (50, 30)])
def test_a_block_has_the_features_that_training_computes(encoder, text, monkeypatch, limits):
    resolution = resolution_of(
        make_talkative(make_network(encoder)), text, max_entities=limits[0], max_mentions=limits[1]
    )
    build, compared = PairBuilder.build, []

    def comparing(builder, block):
        assert isinstance(block, PairBlock)
        pairs = build(builder, block)
        compared.append(np.array_equal(pairs.features, build(builder, resolution.clustering._slots.traits).features))
        return pairs

    monkeypatch.setattr(PairBuilder, "build", comparing)
    list(resolution)
    assert len(compared) > 100 and all(compared)
    assert resolution.clustering.cache.recalls or limits[0] > 3


def test_prediction_shortlists_the_candidates_that_the_trained_scorer_prefers(encoder, text, monkeypatch):
    network = make_talkative(make_network(encoder, shortlist=2))
    torch.nn.init.normal_(network.shortlist.features, std=0.01)
    network.clusterer.classifier[-1].bias.data.fill_(-0.05)
    linker = (resolution := resolution_of(network, text)).clustering
    shortlist, gaps = PairBlock.shortlist, []

    def comparing(block, slot, candidates, *more):
        builder = PairBuilder(network.config)
        builder.add(slot, candidates)
        pairs = builder.build(linker._slots.traits)
        logits = network.shortlist(*map(torch.from_numpy, (linker._slots.sketches, *pairs))).detach()
        chosen, scores = shortlist(block, slot, candidates, *more)
        best = logits.topk(min(2, len(logits))).values
        for found in (logits[list(map(candidates.index, chosen))], torch.tensor(scores)):
            gaps.append((found - best).abs().max())
        return chosen, scores

    monkeypatch.setattr(PairBlock, "shortlist", comparing)
    list(resolution)
    assert len(gaps) > 20 and max(gaps) < 1e-4


@pytest.mark.parametrize(("score", "asked"), [(0.0, True), (-1.0, False)])
def test_the_clusterer_is_not_asked_where_the_shortlist_leaves_one_choice(encoder, text, score, asked):
    network, calls = make_talkative(make_network(encoder, shortlist=2)), []
    torch.nn.init.constant_(network.shortlist.features, score)
    network.clusterer.register_forward_hook(lambda *_: calls.append(1))
    links = list(resolution_of(network, text, recall=False))
    assert bool(calls) == asked and (asked or len({link.entity for link in links}) == len(links) > 100)
