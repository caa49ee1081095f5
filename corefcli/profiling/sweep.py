"""Profiles of every document at every setting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from corefcli.config import Backend, LinkOptions
from corefcli.errors import InputError
from corefcli.files.lines import check_encoding
from corefcli.formats.folders import inputs_in
from corefcli.formats.format import ReadOptions
from corefcli.formats.reading import read_documents, sample_of
from corefcli.formats.writing import Namer
from corefcli.pipeline.planning import Planner
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.profiling.prediction import profile_prediction
from corefcli.profiling.report import DocumentProfile, Sample


@dataclass(frozen=True)
class Job:
    source: Path
    reading: ReadOptions
    planner: Planner
    settings: Sequence[LinkOptions]
    advance: Callable[[int], object]  # told how many more words are done


@dataclass
class Outcome:
    backend: str | None = None  # None if there was nothing to run
    device: str | None = None
    documents: list[DocumentProfile] = field(default_factory=list)
    samples: list[list[Sample]] = field(default_factory=list)  # for each of `documents`, in prediction


def sweep_prediction(job: Job) -> Outcome:
    outcome = Outcome()
    check_encoding(job.reading.encoding)
    files = inputs_in(job.source, job.reading.format)
    for options in job.settings:
        setups = [replace(setup, options=options) for setup in job.planner.setups]
        planner, namer = replace(job.planner, setups=setups), Namer()
        items = (item for file in files for item in planner.read(file, job.reading))
        for document in (item for item in items if isinstance(item, SpooledDocument)):
            setup = planner.setup_for(document.first.document)
            resolver, name = planner.runner.resolver(setup), namer.named(document.first).key
            counts = setup.backend is Backend.TORCH or resolver.device != "cpu"
            profile, samples = profile_prediction(resolver, name, document, planner.plan(document), job.advance, counts)
            outcome.backend, outcome.device = resolver.backend, resolver.device
            outcome.documents.append(profile)
            outcome.samples.append(samples)
    return outcome


def sweep_training(job: Job) -> Outcome:
    documents = list(read_documents(job.source, format=job.reading.format, encoding=job.reading.encoding))
    if not any(document.entities for document in documents):
        raise InputError(str(job.source), None, "has no coreference annotation, which --train needs")

    from corefcli.checkpoint.model import load_network
    from corefcli.neural.devices import choose_device
    from corefcli.profiling.training import profile_training
    from corefcli.training.loop.systems import network_class

    language = job.planner.identify(str(job.source), sample_of(documents[0].sentences))
    setup = job.planner.setup_for(replace(documents[0], language=language))
    device = choose_device(setup.device)
    network = load_network(network_class(setup.config), setup.folder, setup.config).to(device)
    outcome = Outcome(Backend.TORCH, device.type)
    for options in job.settings:
        for document in documents:
            if document.word_count:
                outcome.documents.append(profile_training(network, options, document))
                job.advance(document.word_count)
    return outcome
