"""The optimisation of either system's network, one step at a time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from transformers.optimization import Adafactor

from corefcli.checkpoint.model import start_from
from corefcli.config import Optimizer, TrainingConfig
from corefcli.errors import CorefError
from corefcli.meic.memory.cache import EntityCache
from corefcli.neural.trainable import Trainable
from corefcli.resolving import Stage
from corefcli.scoring import Scores
from corefcli.training.data.sampling import epoch_order
from corefcli.training.loop.processes import ALONE, ProcessGroup

_TRIALS, _TRIED_EXAMPLES = 3, 6

E = TypeVar("E")


class Trainer(ABC, Generic[E]):
    """A step's examples, dropout and learning rate follow from the seed and the step's number alone.

    So the weights and the optimiser's state are all that a resumed run needs, and any process can take any example.
    """

    stages: tuple[str, ...]  # the names that `stage` gets
    caches: Sequence[EntityCache] = ()  # as each example of the last step left its own, if the system has any

    def __init__(
        self, network: Trainable, datasets: Sequence[Sequence[E]], counts: Sequence[int], config: TrainingConfig
    ) -> None:
        """An epoch has `counts` examples of the `datasets`."""
        self.network = network
        self._datasets, self._counts = datasets, counts
        self.config = config
        self.epoch_steps = math.ceil(sum(counts) / config.accumulation)
        self.total_steps = min(config.epochs * self.epoch_steps, config.max_steps or 2**63)

        weights = network.trained_weights()
        pretrained = [weight for name, weight in weights.items() if name.startswith("encoder.")]
        new = [weight for name, weight in weights.items() if not name.startswith("encoder.")]
        # Random new layers would send the encoder noise, and epochs on its remembered states cost little.
        self.first_tuning_step = min(config.head_epochs * self.epoch_steps, self.total_steps // 3) if pretrained else 0
        groups = [{"params": new}, {"params": pretrained}]
        self.optimizer: torch.optim.Optimizer
        if config.optimizer is Optimizer.ADAFACTOR:
            self.optimizer = Adafactor(
                groups, config.lr, weight_decay=config.weight_decay, scale_parameter=False, relative_step=False
            )
        else:
            self.optimizer = torch.optim.AdamW(groups, config.lr, (0.9, 0.98), weight_decay=config.weight_decay)

    def prepare(self) -> None:
        """Before the first step of a run that starts from random weights."""

    def start_from(self, folder: Path) -> None:
        """Before the first step of a run that starts from a model."""
        start_from(folder, self.network)

    def prune(self) -> None:
        """After either of those, for a system that takes `--prune`."""

    def trials(self) -> list[Callable[[], object]]:
        """Each adds the gradients of a few examples."""

        def trial(epoch: int) -> None:
            order = epoch_order([len(own) for own in self._datasets], self._counts, self.config.seed, epoch)
            for dataset, index in order[:_TRIED_EXAMPLES]:
                self.learn(self._datasets[dataset][index], nullcontext)

        return [partial(trial, epoch) for epoch in range(_TRIALS)]

    def begin_step(self, step: int) -> None:
        self.network.train()

    def extras(self, number: int) -> Sequence[E]:
        """What is learnt along with the run's example of this number."""
        return ()

    @abstractmethod
    def learn(self, example: E, stage: Stage) -> float:
        """Add the example's share of a step to the gradients, and give its share of the loss."""

    @abstractmethod
    def evaluate(self) -> list[Scores]:
        """On each dataset's dev data."""

    def take_step(self, step: int, stage: Stage = nullcontext, group: ProcessGroup = ALONE) -> float:
        """Take step number `step`, counted from 0, and give its loss."""
        config, weights = self.config, list(self.network.trained_weights().values())
        self.begin_step(step)
        epoch, batch = divmod(step, self.epoch_steps)
        order = epoch_order([len(own) for own in self._datasets], self._counts, config.seed, epoch)
        chosen = list(enumerate(order[batch * config.accumulation :][: config.accumulation]))

        loss = 0.0
        for place, (dataset, index) in chosen[group.rank :: group.size]:
            torch.manual_seed(int(np.random.default_rng([config.seed, 1, step, place]).integers(2**63)))
            loss += self.learn(self._datasets[dataset][index], stage)
            for extra in self.extras(step * config.accumulation + place):
                loss += self.learn(extra, stage)
        with stage("update"):
            loss = group.add_up(loss, weights)
            norm = torch.nn.utils.clip_grad_norm_(weights, config.clip or math.inf)
            if not math.isfinite(loss + float(norm)):
                raise CorefError(f"training diverged at step {step + 1}; start again with a lower --lr or --encoder-lr")
            new, pretrained = self.optimizer.param_groups
            new["lr"] = config.lr * self._schedule(step, 0)
            pretrained["lr"] = config.encoder_lr * self._schedule(step, self.first_tuning_step)
            self.optimizer.step()
            self.optimizer.zero_grad()
        self.network.eval()
        return loss

    def _schedule(self, step: int, first: int) -> float:
        """A linear rise from step `first`, then a linear fall to the end."""
        length = self.total_steps - first
        if step < first:
            return 0.0
        rise = max(1, round(self.config.warmup * length))
        return min((step - first + 1) / rise, (self.total_steps - step) / (length - rise + 1))
