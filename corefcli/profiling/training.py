"""The profile of a training step on one document."""

from dataclasses import replace

from corefcli.config import LinkOptions, TrainingConfig
from corefcli.document import Document
from corefcli.meic.network import Network
from corefcli.profiling.meter import Meter, cuda_for
from corefcli.profiling.report import DocumentProfile
from corefcli.training.examples import build_examples
from corefcli.training.trainer import STAGES, Trainer


def profile_training(network: Network, options: LinkOptions, document: Document) -> DocumentProfile:
    """A whole step of the default recipe, from the encoder to the update, at a learning rate of 0."""
    config = network.config = options.applied_to(network.config)
    training = TrainingConfig(head_epochs=0, lr=0, encoder_lr=0, false_mentions=False)
    examples = build_examples([document], network.encoder.splitter, config.encoder.window, training.segment_words)
    trainer = Trainer(network, [examples], replace(training, accumulation=len(examples)))
    with Meter(STAGES, cuda_for(network.device.type)) as meter:
        caches = trainer.take_step(0, meter.stage).caches
    return DocumentProfile(
        name=document.key,
        tau1=config.max_entities,
        tau2=config.max_mentions,
        words=document.word_count,
        mentions=sum(cache.step for cache in caches),
        entities=sum(cache.opened for cache in caches),
        evictions=sum(cache.evictions for cache in caches),
        condensations=sum(cache.condensations for cache in caches),
        recalls=0,
        seconds=meter.seconds,
        memory=meter.memory,
    )
