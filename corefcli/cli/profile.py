"""The `profile` command."""

import json
import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from corefcli.cli import file_options, model_options
from corefcli.config import Backend, Device, LinkOptions
from corefcli.errors import CorefError
from corefcli.files.lines import STANDARD_STREAM
from corefcli.formats.format import ReadOptions
from corefcli.language.identification import language_named

_SEVERAL = " Several values, as in 10,30,50, give a sweep."


def profile(
    source: file_options.InputPath,
    model: model_options.Model = None,
    language: file_options.LanguageCode = None,
    tau1: Annotated[list[str] | None, typer.Option(metavar="N", help=model_options.TAU1_HELP + _SEVERAL)] = None,
    tau2: Annotated[list[str] | None, typer.Option(metavar="N", help=model_options.TAU2_HELP + _SEVERAL)] = None,
    train: Annotated[bool, typer.Option("--train", help="Measure a training step on each annotated document.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    plot: Annotated[
        Path | None, typer.Option(readable=False, help="Draw memory and cache use along the text (.png, .svg, .pdf).")
    ] = None,
    eviction: model_options.EvictionOption = None,
    condense: model_options.CondenseOption = None,
    recall: model_options.Recall = None,
    gold_mentions: model_options.GoldMentions = False,
    dataset: model_options.Dataset = None,
    zeros: model_options.Zeros = True,
    device: model_options.DeviceOption = Device.AUTO,
    backend: model_options.BackendOption = None,
    encoder: model_options.EncoderFolder = None,
    source_format: file_options.FromFormat = None,
    encoding: file_options.Encoding = "utf-8",
    decoding: model_options.DecodingOption = None,
    window: model_options.Window = None,
    window_sentences: model_options.WindowSentences = None,
    window_step: model_options.WindowStep = None,
) -> None:
    """Measure time, memory and the cache's work for each document.

    \b
    Examples:
      corefcli profile novel.txt --plot novel.png
      corefcli profile dev.conll --tau1 10,30,50 --tau2 10,30 --train
    """
    from corefcli.cli.profile_tables import print_profiles
    from corefcli.pipeline.loading import find_setups
    from corefcli.pipeline.planning import Planner
    from corefcli.profiling.plot import check_plot, draw
    from corefcli.profiling.report import summarise, unreached_limits
    from corefcli.profiling.sweep import Job, sweep_prediction, sweep_training

    limits = product(_numbers("--tau1", tau1), _numbers("--tau2", tau2))
    common = LinkOptions(None, None, recall, None, eviction, condense, decoding, window, window_sentences, window_step)
    sweep = [replace(common, max_entities=entities, max_mentions=mentions) for entities, mentions in limits]
    if train and (plot or backend is Backend.ONNX):
        raise CorefError("--plot and --backend onnx are for prediction; leave them out with --train")
    if plot:
        check_plot(plot)
    setups = find_setups(model, encoder, sweep[0], device, backend)
    planner = Planner(
        setups, dataset=dataset, zeros=zeros, gold_mentions=gold_mentions, language=language_named(language)
    )

    from tqdm import tqdm

    with (
        _rereadable(source, len(sweep) > 1) as path,
        tqdm(unit=" words", unit_scale=True, disable=None, leave=False, delay=1) as bar,
    ):
        job = Job(path, ReadOptions(source_format, encoding), planner, sweep, bar.update)
        outcome = sweep_training(job) if train else sweep_prediction(job)

    settings = summarise(outcome.documents)
    if as_json:
        report = {"backend": outcome.backend, "device": outcome.device}
        print(json.dumps({**report, "documents": _plain(outcome.documents), "sweep": _plain(settings)}, indent=2))
    else:
        print_profiles(outcome, settings, train)
    for note in unreached_limits(settings):
        logging.getLogger(__name__).info("%s", note)
    if plot:
        draw(plot, list(zip(outcome.documents, outcome.samples, strict=True)))


def _plain(items: list) -> list[dict]:
    return [asdict(item) for item in items]


def _numbers(flag: str, values: list[str] | None) -> list[int] | list[None]:
    """In rising order, since a process seldom hands memory back."""
    try:
        return sorted({int(part) for value in values for part in value.split(",")}) if values else [None]
    except ValueError:
        raise CorefError(f"{flag} takes whole numbers, as in 10,30,50, not {' '.join(values or ())!r}") from None


@contextmanager
def _rereadable(source: Path, needed: bool) -> Iterator[Path]:
    """A pipe can be read only once, and a sweep reads its input for every setting."""
    if not needed or not (source == STANDARD_STREAM or source.is_fifo()):
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "stdin")
        with copy.open("wb") as target, source.open("rb") if source.is_fifo() else sys.stdin.buffer as stream:
            shutil.copyfileobj(stream, target)
        yield copy
