"""The `predict` command."""

import logging
import sys
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated

import typer

from corefcli.cast.corrections import obeying
from corefcli.cli.model_options import (
    CACHE,
    MENTIONS,
    TAU1_HELP,
    TAU2_HELP,
    BackendOption,
    CondenseOption,
    Dataset,
    DecodingOption,
    DeviceOption,
    EncoderFolder,
    EvictionOption,
    GoldMentions,
    Model,
    Recall,
    Window,
    WindowSentences,
    WindowStep,
    Zeros,
)
from corefcli.cli.options import (
    CastFile,
    Encoding,
    FromFormat,
    InputPath,
    OutputPath,
    Overwrite,
    Strict,
    TextField,
    ToFormat,
)
from corefcli.config import Conventions, Device, LinkOptions
from corefcli.document import Link, Sentence, Text
from corefcli.errors import CorefError
from corefcli.files.lines import STANDARD_STREAM
from corefcli.files.pipes import has_more_waiting
from corefcli.pipeline.conventions import ConventionsOf, conventions_for
from corefcli.pipeline.files import predict_files
from corefcli.pipeline.outputs import FileOptions
from corefcli.pipeline.tasks import Request
from corefcli.resolving import Progress, ReadAhead

if TYPE_CHECKING:
    from corefcli.pipeline.loading import Setup

logger = logging.getLogger(__name__)

_CORPORA = "Corpora"


def predict(
    source: InputPath,
    target: OutputPath = None,
    target_format: ToFormat = None,
    model: Model = None,
    source_format: FromFormat = None,
    encoding: Encoding = "utf-8",
    strict: Strict = False,
    overwrite: Overwrite = False,
    cast: CastFile = None,
    text_field: TextField = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            help="Make only links with a higher probability than this, from 0 to 1.",
            show_default="likelier than a new entity",
            metavar="P",
            rich_help_panel=MENTIONS,
        ),
    ] = None,
    gold_mentions: GoldMentions = False,
    dataset: Dataset = None,
    singletons: Annotated[
        bool | None,
        typer.Option(
            "--singletons/--no-singletons",
            show_default="the dataset's",
            help="Write entities of one mention.",
            rich_help_panel=MENTIONS,
        ),
    ] = None,
    zeros: Zeros = True,
    tau1: Annotated[
        int | None, typer.Option(help=TAU1_HELP, show_default="the model's: 50", rich_help_panel=CACHE)
    ] = None,
    tau2: Annotated[
        int | None, typer.Option(help=TAU2_HELP, show_default="the model's: 30", rich_help_panel=CACHE)
    ] = None,
    eviction: EvictionOption = None,
    condense: CondenseOption = None,
    recall: Recall = None,
    device: DeviceOption = Device.AUTO,
    backend: BackendOption = None,
    encoder: EncoderFolder = None,
    resume: Annotated[
        bool, typer.Option("--resume", rich_help_panel=_CORPORA, help="Skip the files that are already in OUT.")
    ] = False,
    workers: Annotated[
        int, typer.Option(metavar="N", rich_help_panel=_CORPORA, help="Processes that share the cores or the GPUs.")
    ] = 1,
    ray: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", rich_help_panel=_CORPORA, help="Spread the documents over this Ray cluster."),
    ] = None,
    decoding: DecodingOption = None,
    window: Window = None,
    window_sentences: WindowSentences = None,
    window_step: WindowStep = None,
) -> None:
    """Resolve coreference in plain text, e-books, web pages, records, CoNLL-2012, CorefUD or jsonlines.

    \b
    Examples:
      corefcli predict in.conll out.conll --tau1 50 --tau2 30
      corefcli predict novel.txt novel.jsonl
      corefcli predict novel.txt novel.html
      corefcli predict reviews.csv --to resolved
      corefcli predict corpus/ resolved/ --workers 2 --resume
      echo "Ann saw her brother." | corefcli predict -
    """
    options = LinkOptions(
        tau1, tau2, recall, threshold, eviction, condense, decoding, window, window_sentences, window_step
    )
    if workers < 1:
        raise CorefError(f"--workers must be at least 1, not {workers}")
    if workers > 1 and ray is not None:
        raise CorefError("--ray takes all the workers of its cluster; leave out --workers")

    from corefcli.pipeline.loading import Setup

    setup = Setup.find(model, encoder, options, device, backend)
    keeps_singletons = True if gold_mentions and singletons is None else singletons
    conventions = conventions_for(setup.config, dataset, zeros, keeps_singletons)
    if dataset is None and sys.stderr is not None and sys.stderr.isatty():
        conventions = _announcing(conventions)
    files = FileOptions(
        source_format=source_format,
        target_format=target_format,
        encoding=encoding,
        text_field=text_field,
        strict=strict,
        overwrite=overwrite,
        resume=resume,
        coloured=target is None and sys.stdout is not None and sys.stdout.isatty(),
    )
    read_ahead: ReadAhead = has_more_waiting if source == STANDARD_STREAM else source.is_file() or source.is_dir()
    resolve = partial(_resolve, setup, workers, ray, read_ahead)
    with obeying(cast) as corrections:
        request = setup.suited(Request(conventions, gold_mentions, corrections=corrections))
        predict_files(source, target, resolve, request, files)


def _resolve(
    setup: "Setup", workers: int, ray: str | None, read_ahead: ReadAhead, texts: Iterable[Text]
) -> Iterator[Iterable[Link]]:
    """Load the model or start the workers, and show their progress."""
    from tqdm import tqdm

    def clearing_the_bar(links: Iterable[Link]) -> Iterator[Link]:
        yield from links
        bar.clear()  # the document may now be written to the same terminal

    with tqdm(unit=" words", unit_scale=True, disable=None, leave=False, delay=1) as bar:
        progress = Progress(advance=bar.update)
        if workers == 1 and ray is None:
            yield from map(clearing_the_bar, setup.load().resolve(texts, read_ahead, progress))
            return

        from corefcli.workers import cluster, ordering, processes

        with processes.process_pool(setup, workers) if ray is None else cluster.cluster_pool(setup, ray) as pool:
            yield from map(clearing_the_bar, ordering.resolve_in_order(pool, texts, progress))


def _announcing(conventions: ConventionsOf) -> ConventionsOf:
    @cache
    def announce(name: str) -> None:
        logger.info("Following the conventions of %s; --dataset chooses others.", name)

    def of(file: str, sentences: Iterable[Sentence] | None) -> Conventions:
        found = conventions(file, sentences)
        if sentences is not None and found.name:
            announce(found.name)
        return found

    return of
