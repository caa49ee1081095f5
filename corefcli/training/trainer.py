"""The optimisation of a network, one step at a time."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import torch
from transformers.optimization import Adafactor

from corefcli.config import Optimizer, TrainingConfig
from corefcli.errors import CorefError
from corefcli.meic.cache import EntityCache
from corefcli.meic.engine import Stage
from corefcli.meic.network import Network
from corefcli.meic.objective import Example, backpropagate
from corefcli.training.reuse import ReusingEncoder
from corefcli.training.sampling import epoch_counts, epoch_order

STAGES = ("encode", "extract", "cluster", "backward", "update")
_SAMPLED_PASSAGES = 10


class Step(NamedTuple):
    loss: float  # for each mention
    caches: list[EntityCache]  # as each example left its own


class Trainer:
    """A step's examples, dropout and learning rate follow from the seed and the step's number alone.

    So the weights and the optimiser's state are all that a resumed run needs.
    """

    def __init__(self, network: Network, datasets: Sequence[Sequence[Example]], config: TrainingConfig) -> None:
        self.network = network
        network.encoder.bfloat16_on_cpu = config.bfloat16
        self.encode = ReusingEncoder(network)
        self._datasets = datasets
        self._examples = examples = [example for own in datasets for example in own]
        sizes = [[len(example.words) for example in own] for own in datasets]
        self._counts = epoch_counts(sizes, config.sampling_exponent)
        self.config = config
        self.epoch_steps = math.ceil(sum(self._counts) / config.accumulation)
        self.total_steps = min(config.epochs * self.epoch_steps, config.max_steps or 2**63)
        # One scale for all documents, so that a mention counts the same in a short one as in a long one.
        self.weight = len(examples) / max(1, sum(len(example.entities) for example in examples)) / config.accumulation

        weights = network.trained_weights()
        pretrained = [weight for name, weight in weights.items() if name.startswith("encoder.")]
        new = [weight for name, weight in weights.items() if not name.startswith("encoder.")]
        # Random new layers would send the encoder noise, and epochs on its remembered states cost little.
        self.first_tuning_step = min(config.head_epochs * self.epoch_steps, self.total_steps // 3) if pretrained else 0
        self._tunes_encoder = bool(pretrained)
        groups = [{"params": new}, {"params": pretrained}]
        self.optimizer: torch.optim.Optimizer
        if config.optimizer is Optimizer.ADAFACTOR:
            self.optimizer = Adafactor(
                groups, config.lr, weight_decay=config.weight_decay, scale_parameter=False, relative_step=False
            )
        else:
            self.optimizer = torch.optim.AdamW(groups, config.lr, (0.9, 0.98), weight_decay=config.weight_decay)

    @torch.no_grad()
    def standardize(self) -> None:
        """Before a new run's first step, give the encoder its statistics from a passage of several examples."""
        network = self.network
        if network.config.encoder.standardized:
            sample = self._examples[:: math.ceil(len(self._examples) / _SAMPLED_PASSAGES)]
            network.encoder.standardize_by(torch.cat([network.encode(example.passages[0]) for example in sample]))

    def take_step(self, step: int, stage: Stage = nullcontext) -> Step:
        """Take step number `step`, counted from 0."""
        config = self.config
        if self._tunes_encoder and step >= self.first_tuning_step:
            self.encode.start_tuning()
        self.network.train()
        self.network.encoder.train(self.encode.tuning)
        torch.manual_seed(int(np.random.default_rng([config.seed, 1, step]).integers(2**63)))
        epoch, batch = divmod(step, self.epoch_steps)
        order = epoch_order([len(own) for own in self._datasets], self._counts, config.seed, epoch)

        loss, caches = 0.0, []
        for dataset, index in order[batch * config.accumulation :][: config.accumulation]:
            part, cache = self.learn(self._datasets[dataset][index], stage)
            loss += part
            caches.append(cache)
        with stage("update"):
            norm = torch.nn.utils.clip_grad_norm_(self.network.trained_weights().values(), config.clip or math.inf)
            if not math.isfinite(loss + float(norm)):
                raise CorefError(f"training diverged at step {step + 1}; start again with a lower --lr or --encoder-lr")
            new, pretrained = self.optimizer.param_groups
            new["lr"] = config.lr * self._schedule(step, 0)
            pretrained["lr"] = config.encoder_lr * self._schedule(step, self.first_tuning_step)
            self.optimizer.step()
            self.optimizer.zero_grad()
        self.network.eval()
        return Step(loss, caches)

    def learn(self, example: Example, stage: Stage) -> tuple[float, EntityCache]:
        return backpropagate(self.network, example, self.config, self.weight, self.encode, stage)

    def _schedule(self, step: int, first: int) -> float:
        """A linear rise from step `first`, then a linear fall to the end."""
        length = self.total_steps - first
        if step < first:
            return 0.0
        rise = max(1, round(self.config.warmup * length))
        return min((step - first + 1) / rise, (self.total_steps - step) / (length - rise + 1))
