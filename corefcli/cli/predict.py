"""The `predict` command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from corefcli.chunks import Resolving
from corefcli.cli import file_options, model_options
from corefcli.cli.help import option
from corefcli.cli.model_options import of_cache, of_mentions
from corefcli.config import Device, LinkOptions
from corefcli.errors import CorefError
from corefcli.formats.format import ReadOptions
from corefcli.language.identification import language_named
from corefcli.resolving import Progress

if TYPE_CHECKING:
    from corefcli.pipeline.loading import Runner, Setup

_CORPORA = "Corpora"


def predict(
    source: file_options.InputPath,
    target: file_options.OutputPath = None,
    target_format: file_options.ToFormat = None,
    model: model_options.Model = None,
    language: file_options.LanguageCode = None,
    source_format: file_options.FromFormat = None,
    encoding: file_options.Encoding = "utf-8",
    strict: file_options.Strict = False,
    overwrite: file_options.Overwrite = False,
    cast: file_options.CastFile = None,
    text_field: file_options.TextField = None,
    min_probability: file_options.MinProbability = None,
    passages: file_options.Passages = None,
    edits: file_options.Edits = False,
    threshold: Annotated[
        float | None, of_mentions("--threshold", "Make only links that are likelier.", metavar="P")
    ] = None,
    gold_mentions: model_options.GoldMentions = False,
    dataset: model_options.Dataset = None,
    singletons: Annotated[
        bool | None,
        of_mentions("--singletons/--no-singletons", "Write entities of one mention.", default="the dataset's"),
    ] = None,
    zeros: model_options.Zeros = True,
    tau1: Annotated[int | None, of_cache("--tau1", model_options.TAU1_HELP, default="the model's: 50")] = None,
    tau2: Annotated[int | None, of_cache("--tau2", model_options.TAU2_HELP, default="the model's: 30")] = None,
    eviction: model_options.EvictionOption = None,
    condense: model_options.CondenseOption = None,
    recall: model_options.Recall = None,
    device: model_options.DeviceOption = Device.AUTO,
    backend: model_options.BackendOption = None,
    encoder: model_options.EncoderFolder = None,
    resume: Annotated[
        bool, option("--resume", "Skip the files in OUT that were made in the same way.", _CORPORA)
    ] = False,
    workers: Annotated[int, option("--workers", "Processes that share the cores or the GPUs.", _CORPORA)] = 1,
    ray: Annotated[
        str | None, option("--ray", "Spread the documents over this Ray cluster.", _CORPORA, "ADDRESS")
    ] = None,
    decoding: model_options.DecodingOption = None,
    window: model_options.Window = None,
    window_sentences: model_options.WindowSentences = None,
    window_step: model_options.WindowStep = None,
) -> None:
    """Resolve coreference in text, e-books, Word and PDF files, subtitles, records, CoNLL-2012, CorefUD or jsonlines.

    \b
    Examples:
      corefcli predict in.conll out.conll --tau1 50 --tau2 30
      corefcli predict novel.txt novel.jsonl
      corefcli predict novel.txt novel.html
      corefcli predict roman.epub roman.html
      corefcli predict reviews.csv --to resolved
      corefcli predict corpus/ resolved/ --workers 2 --resume
      echo "Ann saw her brother." | corefcli predict -
    """
    from corefcli.cast.corrections import obeying
    from corefcli.pipeline.files import predict_files
    from corefcli.pipeline.loading import find_setups
    from corefcli.pipeline.outputs import FileOptions
    from corefcli.pipeline.planning import Planner

    options = LinkOptions(
        tau1, tau2, recall, threshold, eviction, condense, decoding, window, window_sentences, window_step
    )
    if workers < 1:
        raise CorefError(f"--workers must be at least 1, not {workers}")
    if workers > 1 and ray is not None:
        raise CorefError("--ray takes all the workers of its cluster; leave out --workers")

    setups = find_setups(model, encoder, options, device, backend)
    named = language_named(language)
    coloured = target is None and sys.stdout is not None and sys.stdout.isatty()
    announces = dataset is None and sys.stderr is not None and sys.stderr.isatty()
    reading = ReadOptions(source_format, encoding, text_field=text_field)
    resolving = Resolving(min_probability, passages, edits)
    files = FileOptions(reading, target_format, strict, overwrite, resume, coloured, resolving)
    with obeying(cast) as corrections, _running(setups[0], workers, ray) as runner:
        planner = Planner(
            setups, runner, dataset, zeros, singletons, gold_mentions, corrections, named, reading, announces, resolving
        )
        predict_files(source, target, planner, files)


@contextmanager
def _running(setup: "Setup", workers: int, ray: str | None) -> Iterator["Runner"]:
    from tqdm import tqdm

    from corefcli.pipeline.loading import Runner

    with tqdm(unit=" words", unit_scale=True, disable=None, leave=False, delay=1) as bar:
        progress = Progress(advance=bar.update, pause=bar.clear)
        if workers == 1 and ray is None:
            yield Runner(progress)
            return
        from corefcli.workers import cluster, processes

        with cluster.cluster_pool(setup, ray, progress) if ray else processes.process_pool(workers, progress) as pool:
            yield pool
