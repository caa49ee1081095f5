"""From the options and the data to the state that a run starts or resumes in."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from corefcli.config import System
from corefcli.errors import CorefError
from corefcli.formats.reading import read_documents
from corefcli.training.data.corpus import Corpus, digest, load_corpus
from corefcli.training.data.datasets import load_datasets
from corefcli.training.data.partial import read_partial
from corefcli.training.loop.workspace import CHECKPOINT
from corefcli.training.options import Options, configure, fit_to_data, reconfigure

if TYPE_CHECKING:
    from corefcli.checkpoint.run import Checkpoint, RunState

logger = logging.getLogger(__name__)


def plan_run(
    data: list[Path],
    dev: list[Path],
    partial: list[Path],
    unlabelled: list[Path],
    out: Path,
    options: Options,
    resuming: bool,
    encoding: str,
) -> tuple[list[Corpus], "RunState", "Checkpoint | None"]:
    """PyTorch is imported as late as can be, so that a fault in the data is told at once."""
    checkpoint = None
    if resuming:
        from corefcli.checkpoint.run import Checkpoint

        checkpoint = Checkpoint.read(out / CHECKPOINT)
        before = checkpoint.state.training
        model, training = reconfigure(options, checkpoint.options, checkpoint.state.model, before)
        if (training.epochs, training.max_steps) != (before.epochs, before.max_steps):
            logger.warning("the run's length has changed, and with it the schedule of learning rates")
    else:
        model, training = configure(options)
        if "accumulation" not in options:  # an example at least for each process
            training = replace(training, accumulation=max(training.accumulation, int(os.environ.get("WORLD_SIZE", 1))))
    if checkpoint and not model.datasets[0].name:  # it takes all of the data as one dataset
        datasets = {"": load_corpus(data[-1], dev[-1] if dev else None, training.seed, encoding)}
    else:
        datasets = load_datasets(data, dev, training.seed, encoding)
    corpora = list(datasets.values())
    if partial:
        if model.system is System.COREFGEN:
            raise CorefError("--partial does not apply to --system corefgen; leave it out")
        documents = [document for path in partial for document in read_partial(path, encoding)]
        corpora[-1] = replace(corpora[-1], partial=documents)
    taught = "teacher" in (checkpoint.options if checkpoint else options)
    if partial and taught:
        raise CorefError("--partial does not apply with --teacher; give its text as --unlabelled")
    if unlabelled:
        if not taught:
            raise CorefError("--unlabelled needs a model to label it; add --teacher large")
        texts = [each for path in unlabelled for each in read_documents(path, encoding=encoding, may_be_text=True)]
        corpora[-1] = replace(corpora[-1], unlabelled=[text.with_entities(()) for text in texts if text.sentences])

    from corefcli.checkpoint.run import RunState

    if checkpoint:
        return corpora, replace(checkpoint.state, model=model, training=training), checkpoint
    return corpora, RunState(fit_to_data(model, datasets, options), training, digest(corpora)), None
