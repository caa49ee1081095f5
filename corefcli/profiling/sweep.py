"""Profiles of every document at every setting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from corefcli.config import Backend, LinkOptions
from corefcli.errors import InputError
from corefcli.files.lines import check_encoding
from corefcli.formats.reading import inputs_in, is_folder, read_documents
from corefcli.formats.writing import Namer
from corefcli.pipeline.inputs import read_spooled
from corefcli.pipeline.loading import Setup
from corefcli.pipeline.outputs import FileOptions
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.tasks import Request
from corefcli.profiling.prediction import profile_prediction
from corefcli.profiling.report import DocumentProfile, Sample


@dataclass(frozen=True)
class Job:
    source: Path
    format: str | None
    encoding: str
    setup: Setup
    settings: Sequence[LinkOptions]
    advance: Callable[[int], object]  # told how many more words are done


@dataclass
class Outcome:
    backend: str | None = None  # None if there was nothing to run
    device: str | None = None
    documents: list[DocumentProfile] = field(default_factory=list)
    samples: list[list[Sample]] = field(default_factory=list)  # for each of `documents`, in prediction


def sweep_prediction(job: Job, request: Request) -> Outcome:
    outcome = Outcome()
    check_encoding(job.encoding)
    files = inputs_in(job.source, job.format) if is_folder(job.source) else [job.source]
    given = FileOptions(source_format=job.format, encoding=job.encoding)
    load = cache(job.setup.resolvers)  # once the input has opened
    for options in job.settings:
        namer = Namer()
        items = (item for file in files for item in read_spooled(file, given, request))
        for document in (item for item in items if isinstance(item, SpooledDocument)):
            resolver, name = load()(options), namer.named(document.first).key
            counts = job.setup.backend is Backend.TORCH or resolver.device != "cpu"
            profile, samples = profile_prediction(resolver, name, document, request, job.advance, counts)
            outcome.backend, outcome.device = resolver.backend, resolver.device
            outcome.documents.append(profile)
            outcome.samples.append(samples)
    return outcome


def sweep_training(job: Job) -> Outcome:
    documents = list(read_documents(job.source, format=job.format, encoding=job.encoding))
    if not any(document.entities for document in documents):
        raise InputError(str(job.source), None, "has no coreference annotation, which --train needs")

    from corefcli.neural.devices import choose_device
    from corefcli.profiling.training import load_for_training, profile_training

    device = choose_device(job.setup.device)
    network = job.setup.open(load_for_training).to(device)
    outcome = Outcome(Backend.TORCH, device.type)
    for options in job.settings:
        for document in documents:
            if document.word_count:
                outcome.documents.append(profile_training(network, options, document))
                job.advance(document.word_count)
    return outcome
