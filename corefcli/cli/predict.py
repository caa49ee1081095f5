"""The `predict` command."""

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
from corefcli.formats.conventions import conventions_for
from corefcli.formats.lines import STANDARD_STREAM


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
      echo "Ann saw her brother." | corefcli predict -
    """
    options = LinkOptions(
        tau1, tau2, recall, threshold, eviction, condense, decoding, window, window_sentences, window_step
    )

    from tqdm import tqdm

    from corefcli.checkpoint.folder import locate, read_config
    from corefcli.formats import annotate
    from corefcli.loading import load_resolvers
    from corefcli.resolving import Watch

    folder = locate(model)
    config = read_config(folder, encoder)
    options.applied_to(config)

    def resolve(texts: Iterable[Text]) -> Iterator[Iterable[Link]]:
        resolver = load_resolvers(folder, config, device, backend)(options)
        with tqdm(unit=" words", unit_scale=True, disable=None, leave=False, delay=1) as bar:
            on_disk = source != STANDARD_STREAM and (source.is_file() or source.is_dir())
            yield from resolver.resolve(texts, on_disk, Watch(advance=bar.update))

    annotate(
        source,
        target,
        resolve,
        gold_mentions=gold_mentions,
        conventions=conventions_for(config, dataset, zeros),
        source_format=source_format,
        target_format=target_format,
        encoding=encoding,
        strict=strict,
    )
