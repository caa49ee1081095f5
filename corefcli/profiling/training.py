"""The profile of a whole training step on one document, from the encoder to the update, at a learning rate of 0."""

from dataclasses import replace

from corefcli.config import LinkOptions, TrainingConfig
from corefcli.corefgen.generator import Generator
from corefcli.document import Document
from corefcli.meic.network.model import Network
from corefcli.profiling.meter import Meter, allocator_of
from corefcli.profiling.report import DocumentProfile, cache_work
from corefcli.profiling.tensors import TensorCounter
from corefcli.training.loop.systems import document_trainer

_STILL = TrainingConfig(head_epochs=0, lr=0, encoder_lr=0, false_mentions=False)


def profile_training(network: Network | Generator, options: LinkOptions, document: Document) -> DocumentProfile:
    """The first step counts tensors and warms the device up. The second, which is timed, does just the same."""
    with TensorCounter(network) as counter:
        document_trainer(network, options, document, _STILL).take_step(0)
    trainer = document_trainer(network, options, document, _STILL)
    with Meter(trainer.stages, allocator_of(network.device.type)) as meter:
        trainer.take_step(0, meter.stage)
    return DocumentProfile(
        name=document.key,
        words=document.word_count,
        mentions=sum(len(entity.mentions) for entity in document.entities),
        entities=len(document.entities),
        seconds=meter.seconds,
        memory=replace(meter.memory, tensor_mb=counter.peak_mb),
        **cache_work(trainer.caches),
    )
