"""The profile of a whole training step on one document, from the encoder to the update, at a learning rate of 0."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

from corefcli.checkpoint.model import load_network
from corefcli.config import GeneratorConfig, LinkOptions, ModelConfig, SystemConfig, TrainingConfig
from corefcli.corefgen.corruptions import keep
from corefcli.corefgen.examples import cut_pieces, make_example
from corefcli.corefgen.generator import Generator
from corefcli.document import Document
from corefcli.meic.network import Network
from corefcli.profiling.meter import Meter, cuda_for
from corefcli.profiling.report import DocumentProfile, cache_work
from corefcli.training.corefgen_trainer import GeneratorTrainer
from corefcli.training.examples import build_examples
from corefcli.training.meic_trainer import MeicTrainer
from corefcli.training.trainer import Trainer

_STILL = TrainingConfig(head_epochs=0, lr=0, encoder_lr=0, false_mentions=False)


def load_for_training(folder: Path, config: SystemConfig) -> Network | Generator:
    if isinstance(config, ModelConfig):
        return load_network(Network, folder, config)
    assert isinstance(config, GeneratorConfig)
    return load_network(Generator, folder, config)


def profile_training(network: Network | Generator, options: LinkOptions, document: Document) -> DocumentProfile:
    return (
        _profile_meic(network, options, document)
        if isinstance(network, Network)
        else _profile_corefgen(network, options, document)
    )


def _profile_meic(network: Network, options: LinkOptions, document: Document) -> DocumentProfile:
    config = network.config = options.applied_to(network.config)
    examples = build_examples([document], network.encoder.splitter, config, _STILL.segment_words)
    trainer = MeicTrainer(network, [examples], replace(_STILL, accumulation=len(examples)))
    costs = _step(trainer, document)
    mentions, entities = sum(cache.step for cache in trainer.caches), sum(cache.opened for cache in trainer.caches)
    return replace(costs, mentions=mentions, entities=entities, **cache_work(trainer.caches))


def _profile_corefgen(network: Generator, options: LinkOptions, document: Document) -> DocumentProfile:
    """One clean example for each window's worth of the document."""
    pieces = cut_pieces([document], network.vocabulary.size, options.applied_to(network.config), Counter())
    examples = list(filter(None, (make_example(piece, len(piece.window.lines), keep, Random()) for piece in pieces)))
    return _step(GeneratorTrainer(network, [examples], replace(_STILL, accumulation=len(examples))), document)


def _step(trainer: Trainer, document: Document) -> DocumentProfile:
    with Meter(trainer.stages, cuda_for(trainer.network.device.type)) as meter:
        trainer.take_step(0, meter.stage)
    return DocumentProfile(
        name=document.key,
        words=document.word_count,
        mentions=sum(len(entity.mentions) for entity in document.entities),
        entities=len(document.entities),
        seconds=meter.seconds,
        memory=meter.memory,
        **cache_work([]),
    )
