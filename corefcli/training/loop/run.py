"""A training run: epochs, dev scores, the best model, early stopping and checkpoints."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from corefcli import __version__
from corefcli.checkpoint.files import write_json
from corefcli.checkpoint.folder import locate
from corefcli.checkpoint.model import save_network
from corefcli.checkpoint.run import Checkpoint, DatasetResult, EpochResult, RunState, write_checkpoint
from corefcli.config import Device
from corefcli.errors import CorefError
from corefcli.neural.devices import prefer_determinism
from corefcli.training.data.corpus import Corpus, digest
from corefcli.training.data.teacher import Teacher
from corefcli.training.loop.averaging import WeightAverage
from corefcli.training.loop.processes import ProcessGroup
from corefcli.training.loop.systems import conventions_of, new_trainer
from corefcli.training.loop.workspace import CHECKPOINT, LOG, TEACHER_STATES, clear_folder
from corefcli.training.options import Options, find_teacher

CHECKPOINT_SECONDS = 120


class StepReport(NamedTuple):
    step: int
    loss: float
    mean_loss: float  # over the epoch so far
    result: EpochResult | None  # at the end of an epoch


class Run:
    def __init__(
        self,
        folder: Path,
        corpora: Sequence[Corpus],
        state: RunState,
        options: Options,
        group: ProcessGroup,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        if state.corpus_digest != digest(corpora):
            raise CorefError(f"the run in {folder} began on other data; give the same --data and --dev, or a new --out")
        if group.device.type == "cuda":  # or a resumed run would drift from an unbroken one
            prefer_determinism()
        if not group.agree(state.step) or not group.agree(int(state.corpus_digest[:8], 16)):
            raise CorefError("the processes have different data or checkpoints; give all the same --data and --out")
        self.group = group
        teacher = None
        if "teacher" in options:
            teacher = Teacher(*find_teacher(options["teacher"]), folder / TEACHER_STATES, Device(group.device.type))
        self.trainer = new_trainer(state.model, corpora, state.training, group.device, teacher)
        network = self.trainer.network
        self.datasets = list(zip(corpora, conventions_of(network.config, corpora), strict=True))
        self._average = WeightAverage(network.trained_weights(), checkpoint.sums if checkpoint else {}, state.averaged)
        self._folder, self._options = folder, options
        if checkpoint is None:
            if "init" in options:
                self.trainer.start_from(locate(options["init"]))
            else:
                self.trainer.prepare()
            if state.training.prune:
                if group.size > 1:
                    raise CorefError("--prune needs one process; run it with --max-steps 1, and give that as --init")
                self.trainer.prune()
            group.follow_first(network.stored_tensors().values())
        else:
            checkpoint.restore(network.stored_tensors(), self.trainer.optimizer)
        self.state = replace(state, model=network.config)
        if checkpoint is None and not group.rank:
            clear_folder(folder)
            self._save_checkpoint()
        self._saved_at = time.monotonic()

    @property
    def out_of_patience(self) -> bool:
        """The epochs before the encoder starts to learn do not count."""
        best, results = self.state.best, self.state.results
        reached = next((result.step for result in results if best and result.conll == best.conll), 0)
        since = max(reached, self.trainer.first_tuning_step)
        return sum(result.step > since for result in results) >= self.state.training.patience

    def steps(self) -> Iterator[StepReport]:
        """Only the first process of a group has results, and so progress to tell."""
        trainer, group = self.trainer, self.group
        while not group.total(self.out_of_patience and not group.rank) and self.state.step < trainer.total_steps:
            loss = trainer.take_step(self.state.step, group=group)
            state = self.state = replace(self.state, step=self.state.step + 1, loss_sum=self.state.loss_sum + loss)
            if group.rank:
                continue
            mean_loss = state.loss_sum / (state.step - (state.results[-1].step if state.results else 0))
            result = None
            if state.step % trainer.epoch_steps == 0 or state.step == trainer.total_steps:
                result = self._finish_epoch(mean_loss)
            # After the model: a kill between the two repeats some steps, which write the same model again.
            if result or time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
                self._save_checkpoint()
            yield StepReport(state.step, loss, mean_loss, result)

    def _finish_epoch(self, loss: float) -> EpochResult:
        trainer, state = self.trainer, self.state
        epoch, last_epoch = (-(-step // trainer.epoch_steps) for step in (state.step, trainer.total_steps))
        wanted = state.training.average_epochs
        if wanted > 1 and epoch > last_epoch - wanted and state.step > trainer.first_tuning_step:
            self._average.add()
        result = self._try(epoch, loss, 1, state.best)
        if state.step == trainer.total_steps and self._average.count > 1:
            best = result if state.best is None or result.conll > state.best.conll else state.best
            with self._average.applied():
                result = max(self._try(epoch, loss, self._average.count, best), result, key=lambda each: each.conll)
        self.state = replace(state, loss_sum=0.0, results=(*state.results, result), averaged=self._average.count)
        self._save_log()
        return result

    def _try(self, epoch: int, loss: float, averaged: int, best: EpochResult | None) -> EpochResult:
        """Score the weights as they are, and store them unless they are worse than `best`."""
        scores = list(zip((own for _, own in self.datasets), self.trainer.evaluate(), strict=True))
        conll = fmean(s.conll for _, s in scores)
        if best is None or conll >= best.conll:
            save_network(self._folder, self.trainer.network)
        f1 = {name: fmean(s.metrics[name].f1 for _, s in scores) for name in ("muc", "bcub", "ceafe", "mentions")}
        each = tuple(DatasetResult(own.name, s.conll, s.metrics["zero"].f1 if own.zeros else None) for own, s in scores)
        return EpochResult(epoch, self.state.step, loss, conll, **f1, datasets=each, averaged=averaged)

    def _save_log(self) -> None:
        log = {
            "format_version": 1,
            "corefcli": __version__,
            "split": "; ".join(corpus.method for corpus, _ in self.datasets),
            "train_documents": sum(len(corpus.train) for corpus, _ in self.datasets),
            "dev_documents": [document.key for corpus, _ in self.datasets for document in corpus.dev],
            "training": asdict(self.state.training),
            "epochs": [asdict(result) for result in self.state.results],
        }
        write_json(self._folder / LOG, log)

    def _save_checkpoint(self) -> None:
        weights = self.trainer.network.stored_tensors()
        write_checkpoint(
            self._folder / CHECKPOINT, self.state, self._options, weights, self._average.sums, self.trainer.optimizer
        )
        self._saved_at = time.monotonic()
