"""Training and scoring one setting on remembered states."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import safetensors.torch
import torch
from safetensors.torch import load_file
from torch import Tensor

from benchmarks.comparisons.plan import Setting
from corefcli.config import (
    Classifier,
    Condense,
    EncoderConfig,
    Eviction,
    LinkOptions,
    ModelConfig,
    TrainEviction,
    TrainingConfig,
)
from corefcli.document import Document
from corefcli.files.output import replace_file
from corefcli.meic.learning.example import Example
from corefcli.meic.learning.objective import learn_links, mention_loss
from corefcli.meic.network.model import Network
from corefcli.meic.resolver import MeicResolver
from corefcli.meic.text.passages import Passage, cut_passages
from corefcli.meic.torch_engine import TorchEngine
from corefcli.pipeline.stages import Plan, resolve_document
from corefcli.resolving import Stage
from corefcli.scoring import score_documents
from corefcli.training.data.corpus import Corpus
from corefcli.training.data.examples import build_examples
from corefcli.training.loop.meic_trainer import MeicTrainer

EXTRACTOR_EPOCHS = 4
CLUSTERER_LR = 3e-3


class Bench:
    """What all the runs share: the examples, the frozen encoder's states and the mentions found in dev."""

    def __init__(self, corpus: Corpus, encoder: EncoderConfig, folder: Path) -> None:
        sizes = {"width": 64, "pair_width": 32, "attention_heads": 4, "embedder_dropout": 0.0, "clusterer_dropout": 0.0}
        torch.manual_seed(0)
        self._base = network = Network(ModelConfig(encoder, span_pooling=False, recall=False, **sizes))
        self.dev = corpus.dev
        splitter, window = network.encoder.splitter, network.config.encoder.window
        self.examples = build_examples(corpus.train, splitter, network.config, TrainingConfig.segment_words)

        if not (path := folder / "states.safetensors").exists():
            MeicTrainer(network, [self.examples], TrainingConfig()).prepare()
            passages = [passage for example in self.examples for passage in example.passages]
            passages += [passage for each in self.dev for passage in cut_passages(each.sentences, splitter, window)]
            with torch.no_grad():
                save({_key(passage): network.encode(passage) for passage in passages}, path)
        self._states = load_file(path)
        if not (path := folder / "extractor.safetensors").exists():
            trainer = _ExtractorTrainer(self, network, TrainingConfig(epochs=EXTRACTOR_EPOCHS))
            for step in range(trainer.total_steps):
                trainer.take_step(step)
            save(network.extractor.state_dict(), path)
        network.extractor.load_state_dict(load_file(path))
        self._found = [resolve_document(document, Plan(self._resolver(network).resolve)) for document in self.dev]

    def encode(self, passage: Passage) -> Tensor:
        return self._states[_key(passage)]

    def states(self, example: Example) -> Tensor:
        return torch.cat([self.encode(passage) for passage in example.passages])

    def start(self, setting: Setting, seed: int, epochs: int) -> MeicTrainer:
        base = self._base.config
        config = replace(
            base,
            classifier=Classifier(setting.classifier),
            max_entities=setting.tau1,
            max_mentions=setting.tau2,
            condense=Condense(setting.condense),
            pair_width=base.pair_width * setting.pair_features,
        )
        torch.manual_seed(seed)
        training = TrainingConfig(epochs, seed=seed, lr=CLUSTERER_LR, train_eviction=TrainEviction(setting.training))
        network = Network(config, self._base.encoder)
        if terms := getattr(network.clusterer, "pair_terms", None):  # paragraphs, speakers and gender are left out
            terms.context.requires_grad_(False)
        return _ClustererTrainer(self, network, training)

    def predict(self, network: Network, eviction: str) -> Iterator[Document]:
        resolver = self._resolver(network, LinkOptions(eviction=Eviction(eviction)))
        return (resolve_document(each, Plan(resolver.resolve, gold_mentions=True)) for each in self._found)

    def score(self, network: Network, eviction: str) -> float:
        return score_documents(zip(self.dev, self.predict(network, eviction), strict=True)).conll

    def _resolver(self, network: Network, options: LinkOptions | None = None) -> MeicResolver:
        return MeicResolver(TorchEngine(network, self.encode), options)


class _BenchTrainer(MeicTrainer):
    def __init__(self, bench: Bench, network: Network, config: TrainingConfig) -> None:
        super().__init__(network, [bench.examples], config)
        self.bench = bench


class _ExtractorTrainer(_BenchTrainer):
    def learn(self, example: Example, stage: Stage) -> float:
        logits = self.network.extractor(
            self.network.dropout(self.bench.states(example)), self.network.dataset_tensor(0)
        )
        loss = self.weight * mention_loss(*logits, example.words, example.entities)
        loss.backward()
        return loss.item()


class _ClustererTrainer(_BenchTrainer):
    def learn(self, example: Example, stage: Stage) -> float:
        links = learn_links(
            self.network, example, self.bench.states(example), example.entities, self.config, self.weight
        )
        torch.autograd.backward(links.projections, links.gradients)
        return links.loss


def save(tensors: dict[str, Tensor], path: Path) -> None:
    replace_file(path, safetensors.torch.save(tensors))


def _key(passage: Passage) -> str:
    return hashlib.sha256(b"".join(w.pieces.tobytes() + w.owners.tobytes() for w in passage.windows)).hexdigest()
