"""From a model's settings and its data to the trainer of its system."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import torch

from corefcli.config import Conventions, LinkOptions, ModelConfig, SystemConfig, TrainingConfig
from corefcli.corefgen.corruptions import keep
from corefcli.corefgen.examples import cut_pieces, make_example, sample_examples
from corefcli.corefgen.generator import Generator
from corefcli.document import Document
from corefcli.meic.network.model import Network
from corefcli.training.data.corpus import Corpus
from corefcli.training.data.examples import build_examples, build_partial_examples, report_skipped
from corefcli.training.data.teacher import Teacher
from corefcli.training.loop.corefgen_trainer import GeneratorTrainer
from corefcli.training.loop.evaluation import DevSet
from corefcli.training.loop.meic_trainer import MeicTrainer
from corefcli.training.loop.student_trainer import StudentTrainer
from corefcli.training.loop.trainer import Trainer


def conventions_of(model: SystemConfig, corpora: Sequence[Corpus]) -> Sequence[Conventions]:
    """One for each corpus. Those that a model has inherited come before them."""
    return model.datasets[-len(corpora) :]


def network_class(model: SystemConfig) -> Callable[[Any], Network | Generator]:
    return Network if isinstance(model, ModelConfig) else Generator


def new_trainer(
    model: SystemConfig,
    corpora: Sequence[Corpus],
    training: TrainingConfig,
    device: torch.device,
    teacher: Teacher | None = None,
) -> Trainer:
    torch.manual_seed(training.seed)
    network = network_class(model)(model).to(device)
    if teacher and isinstance(network, Network):
        return _student(network, teacher, corpora, training)
    return _meic(network, corpora, training) if isinstance(network, Network) else _corefgen(network, corpora, training)


def document_trainer(
    network: Network | Generator, options: LinkOptions, document: Document, training: TrainingConfig
) -> Trainer:
    """A trainer whose one step goes through all of one document. CorefGen gets a clean example for each window."""
    if isinstance(network, Network):
        config = network.config = options.applied_to(network.config)
        examples = build_examples([document], network.encoder.splitter, config, training.segment_words)
        return MeicTrainer(network, [examples], replace(training, accumulation=len(examples)))
    pieces = cut_pieces([document], network.vocabulary.size, options.applied_to(network.config), Counter())
    clean = list(filter(None, (make_example(piece, len(piece.window.lines), keep, Random()) for piece in pieces)))
    return GeneratorTrainer(network, [clean], replace(training, accumulation=len(clean)))


def _meic(network: Network, corpora: Sequence[Corpus], training: TrainingConfig) -> MeicTrainer:
    config, splitter = network.config, network.encoder.splitter
    datasets = list(zip(corpora, conventions_of(config, corpora), strict=True))
    examples = [build_examples(each.train, splitter, config, training.segment_words, own) for each, own in datasets]
    partial = build_partial_examples(corpora[-1].partial, splitter, config, training.segment_words)
    return MeicTrainer(network, examples, training, [DevSet(corpus.dev, own) for corpus, own in datasets], partial)


def _student(network: Network, teacher: Teacher, corpora: Sequence[Corpus], training: TrainingConfig) -> StudentTrainer:
    config, splitter = network.config, network.encoder.splitter
    datasets = list(zip(corpora, conventions_of(config, corpora), strict=True))
    texts = [(corpus.train, own, True) for corpus, own in datasets]
    texts += [(documents, own, False) for own, documents in teacher.label(corpora[-1].unlabelled).items()]
    lessons = [each for text in texts for each in teacher.lessons(*text, splitter, config, training.segment_words)]
    return StudentTrainer(network, teacher, lessons, training, [DevSet(corpus.dev, own) for corpus, own in datasets])


def _corefgen(network: Generator, corpora: Sequence[Corpus], training: TrainingConfig) -> GeneratorTrainer:
    size, config, seed = network.vocabulary.size, network.config, training.seed
    skipped: Counter[str] = Counter()
    train = [sample_examples(cut_pieces(own.train, size, config, skipped), training.examples, seed) for own in corpora]
    dev = [
        sample_examples(cut_pieces(own.dev, size, config, Counter()), training.dev_examples, seed) for own in corpora
    ]
    report_skipped(skipped)
    return GeneratorTrainer(network, train, training, dev)
