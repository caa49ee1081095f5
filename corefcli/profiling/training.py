"""The profile of a whole training step on one document, from the encoder to the update, at a learning rate of 0."""

from pathlib import Path

from corefcli.checkpoint.model import load_network
from corefcli.config import LinkOptions, SystemConfig, TrainingConfig
from corefcli.corefgen.generator import Generator
from corefcli.document import Document
from corefcli.meic.network.model import Network
from corefcli.profiling.meter import Meter, cuda_for
from corefcli.profiling.report import DocumentProfile, cache_work
from corefcli.training.systems import document_trainer, network_class

_STILL = TrainingConfig(head_epochs=0, lr=0, encoder_lr=0, false_mentions=False)


def load_for_training(folder: Path, config: SystemConfig) -> Network | Generator:
    return load_network(network_class(config), folder, config)


def profile_training(network: Network | Generator, options: LinkOptions, document: Document) -> DocumentProfile:
    trainer = document_trainer(network, options, document, _STILL)
    with Meter(trainer.stages, cuda_for(network.device.type)) as meter:
        trainer.take_step(0, meter.stage)
    return DocumentProfile(
        name=document.key,
        words=document.word_count,
        mentions=sum(len(entity.mentions) for entity in document.entities),
        entities=len(document.entities),
        seconds=meter.seconds,
        memory=meter.memory,
        **cache_work(trainer.caches),
    )
