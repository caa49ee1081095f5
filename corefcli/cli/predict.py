"""The `predict` command."""

import sys
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from corefcli.cli.model_options import (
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
from corefcli.cli.options import Encoding, FromFormat, InputPath, OutputPath, Strict, ToFormat
from corefcli.config import Device, LinkOptions
from corefcli.document import Link, Text
from corefcli.errors import CorefError
from corefcli.formats.conventions import conventions_for
from corefcli.formats.lines import STANDARD_STREAM

_CORPORA = "Corpora"


def predict(
    source: InputPath,
    target: OutputPath = None,
    model: Model = None,
    tau1: Annotated[int | None, typer.Option(help=TAU1_HELP, show_default="the model's: 50")] = None,
    tau2: Annotated[int | None, typer.Option(help=TAU2_HELP, show_default="the model's: 30")] = None,
    eviction: EvictionOption = None,
    condense: CondenseOption = None,
    recall: Recall = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            help="Make only links with a higher probability than this, from 0 to 1.",
            show_default="likelier than a new entity",
        ),
    ] = None,
    gold_mentions: GoldMentions = False,
    dataset: Dataset = None,
    zeros: Zeros = True,
    device: DeviceOption = Device.AUTO,
    backend: BackendOption = None,
    encoder: EncoderFolder = None,
    source_format: FromFormat = None,
    target_format: ToFormat = None,
    encoding: Encoding = "utf-8",
    strict: Strict = False,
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
    """Resolve coreference in plain text, CoNLL-2012, CorefUD or jsonlines.

    \b
    Examples:
      corefcli predict in.conll out.conll --tau1 50 --tau2 30
      corefcli predict novel.txt novel.jsonl
      corefcli predict novel.txt novel.html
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

    from tqdm import tqdm

    from corefcli.formats import annotate
    from corefcli.loading import Setup
    from corefcli.resolving import Watch

    setup = Setup.find(model, encoder, options, device, backend)
    on_terminal = target is None and sys.stdout is not None and sys.stdout.isatty()

    def resolve(texts: Iterable[Text]) -> Iterator[Iterable[Link]]:
        with tqdm(unit=" words", unit_scale=True, disable=on_terminal or None, leave=False, delay=1) as bar:
            watch = Watch(advance=bar.update)
            if workers == 1 and ray is None:
                on_disk = source != STANDARD_STREAM and (source.is_file() or source.is_dir())
                yield from setup.load().resolve(texts, on_disk, watch)
                return

            from corefcli.workers import cluster, ordering, processes

            with processes.process_pool(setup, workers) if ray is None else cluster.cluster_pool(setup, ray) as pool:
                yield from ordering.resolve_in_order(pool, texts, watch)

    annotate(
        source,
        target,
        resolve,
        gold_mentions=gold_mentions,
        conventions=conventions_for(setup.config, dataset, zeros),
        source_format=source_format,
        target_format=target_format,
        encoding=encoding,
        strict=strict,
        resume=resume,
        coloured=on_terminal,
    )
