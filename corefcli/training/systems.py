"""From a model's settings and its data to the trainer of its system."""

from collections import Counter
from collections.abc import Sequence

import torch

from corefcli.config import Conventions, GeneratorConfig, ModelConfig, SystemConfig, TrainingConfig
from corefcli.corefgen.examples import cut_pieces, sample_examples
from corefcli.corefgen.generator import Generator
from corefcli.meic.network import Network
from corefcli.training.corefgen_trainer import GeneratorTrainer
from corefcli.training.corpus import Corpus
from corefcli.training.evaluation import DevSet
from corefcli.training.examples import build_examples, build_partial_examples, report_skipped
from corefcli.training.meic_trainer import MeicTrainer
from corefcli.training.trainer import Trainer


def conventions_of(model: SystemConfig, corpora: Sequence[Corpus]) -> Sequence[Conventions]:
    """One for each corpus. Those that a model has inherited come before them, and a run of format 1 names none."""
    return model.datasets[-len(corpora) :] or [Conventions(singletons=model.singletons)]


def new_trainer(
    model: SystemConfig, corpora: Sequence[Corpus], training: TrainingConfig, device: torch.device
) -> Trainer:
    torch.manual_seed(training.seed)
    if isinstance(model, ModelConfig):
        return _meic(Network(model).to(device), corpora, training)
    assert isinstance(model, GeneratorConfig)
    return _corefgen(Generator(model).to(device), corpora, training)


def _meic(network: Network, corpora: Sequence[Corpus], training: TrainingConfig) -> MeicTrainer:
    config, splitter = network.config, network.encoder.splitter
    datasets = list(zip(corpora, conventions_of(config, corpora), strict=True))
    examples = [build_examples(each.train, splitter, config, training.segment_words, own) for each, own in datasets]
    partial = build_partial_examples(corpora[-1].partial, splitter, config, training.segment_words)
    return MeicTrainer(network, examples, training, [DevSet(corpus.dev, own) for corpus, own in datasets], partial)


def _corefgen(network: Generator, corpora: Sequence[Corpus], training: TrainingConfig) -> GeneratorTrainer:
    size, config, seed = network.vocabulary.size, network.config, training.seed
    skipped: Counter[str] = Counter()
    train = [sample_examples(cut_pieces(own.train, size, config, skipped), training.examples, seed) for own in corpora]
    dev = [
        sample_examples(cut_pieces(own.dev, size, config, Counter()), training.dev_examples, seed) for own in corpora
    ]
    report_skipped(skipped)
    return GeneratorTrainer(network, train, training, dev)
