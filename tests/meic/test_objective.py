"""Training and prediction must show the clusterer the same things."""

import random

import numpy as np
import pytest
import torch

from corefcli.config import Classifier, TrainingConfig
from corefcli.document import Entity, Mention, Span, Text
from corefcli.meic.learning.objective import learn_links
from corefcli.meic.resolver import MeicResolver
from corefcli.meic.torch_engine import TorchEngine
from corefcli.training.data.examples import build_examples
from tests.tiny import document_of, make_network


@pytest.mark.parametrize("classifier", list(Classifier))
def test_the_loss_on_a_models_own_links_is_what_prediction_gave_them(encoder, classifier):
    rng = random.Random(0)
    words = ["I", "you", "Marta", "said", "Tom", ",", "“", "”"]
    document = document_of(*(" ".join(rng.choices(words, k=12)) for _ in range(15)))
    mentions = [Mention((Span(start, start + 1),)) for start in range(0, 180, 2)]
    network = make_network(encoder, classifier=classifier, max_entities=4, max_mentions=3, recall=False)
    with torch.no_grad():
        for weight in network.clusterer.parameters():
            weight.normal_(std=0.3)
        last = network.clusterer.classifier[-1]
        for last.bias[0] in np.arange(-8.0, 8):
            links = list(MeicResolver(TorchEngine(network)).resolve(Text(document.sentences, mentions)))
            if int(links[-1].entity) < 30 and len({link.entity for link in links}) <= 45:
                break
    entities = {link.entity: Entity(tuple(o.mention for o in links if o.entity == link.entity)) for link in links}
    assert len(entities) > 4

    (example,) = build_examples(
        [document.with_entities(entities.values())], network.encoder.splitter, network.config, 5000
    )
    states = torch.cat([network.encode(passage) for passage in example.passages])
    learnt = learn_links(network, example, states, example.entities, TrainingConfig(train_eviction="saes-inference"), 1)
    assert len(example.passages) > 1
    assert learnt.loss == pytest.approx(-sum(np.log(link.mention.probability) for link in links), rel=1e-4)
