"""How MEIC-DT learns, and is judged."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from corefcli.checkpoint.model import start_from
from corefcli.config import TrainingConfig
from corefcli.meic.learning.example import Example
from corefcli.meic.learning.objective import backpropagate, mention_loss
from corefcli.meic.learning.pruning import prune
from corefcli.meic.network.model import Network
from corefcli.meic.resolver import MeicResolver
from corefcli.meic.torch_engine import TorchEngine
from corefcli.resolving import Stage
from corefcli.scoring import Scores
from corefcli.training.data.sampling import epoch_counts
from corefcli.training.loop.evaluation import DevSet, evaluate
from corefcli.training.loop.reuse import ReusingEncoder
from corefcli.training.loop.trainer import Trainer

_SAMPLED_PASSAGES = 10
_PARTIAL_WEIGHT = 2  # the few links that such text marks are hard ones


class MeicTrainer(Trainer[Example]):
    network: Network
    stages = ("encode", "extract", "cluster", "backward", "update")

    def __init__(
        self,
        network: Network,
        datasets: Sequence[Sequence[Example]],
        config: TrainingConfig,
        dev: Sequence[DevSet] = (),
        partly_marked: Sequence[Example] = (),
    ) -> None:
        sizes = [[len(example.words) for example in own] for own in datasets]
        super().__init__(network, datasets, epoch_counts(sizes, config.sampling_exponent), config)
        if config.bfloat16:
            network.encoder.use_bfloat16()
        order = np.random.default_rng([config.seed, 3]).permutation(len(partly_marked))
        self._partial = [partly_marked[index] for index in order]
        self.encode = ReusingEncoder(network)
        self._dev = dev
        self._examples = examples = [example for own in datasets for example in own]
        # One scale for all documents, so that a mention counts the same in a short one as in a long one.
        self.weight = len(examples) / max(1, sum(len(example.entities) for example in examples)) / config.accumulation
        self._tunes_encoder = any(weight.requires_grad for weight in network.encoder.parameters())

    @torch.no_grad()
    def prepare(self) -> None:
        """Give the encoder its statistics from a passage of several examples."""
        network = self.network
        if network.config.encoder.standardized:
            sample = self._examples[:: math.ceil(len(self._examples) / _SAMPLED_PASSAGES)]
            network.encoder.standardize_by(torch.cat([network.encode(example.passages[0]) for example in sample]))

    @torch.no_grad()
    def start_from(self, folder: Path) -> None:
        """A new dataset starts with the vectors of the known one whose mentions are most like its own."""
        network, config = self.network, self.network.config
        known = start_from(folder, network)
        tables = [part.datasets.weight for part in (network.extractor, network.embedder) if part.datasets is not None]
        for examples in self._datasets if tables and known else ():
            if config.datasets[own := examples[0].dataset].name not in known:
                sample = examples[:: math.ceil(len(examples) / _SAMPLED_PASSAGES)]
                nearest = min(map(config.dataset_index, known), key=partial(self._mention_loss, sample))
                for table in tables:
                    table[own] = table[nearest]

    def _mention_loss(self, examples: Sequence[Example], dataset: int) -> float:
        """Over the first passage of each example."""
        total = 0.0
        for example in examples:
            passage = example.passages[0]
            starts, ends, *_ = self.network.extractor(self.encode(passage), self.network.dataset_tensor(dataset))
            sites = (site for site in example.entities if site.end <= len(passage.words))
            total += mention_loss(starts, ends, passage.words, sites).item()
        return total

    def prune(self) -> None:
        with self.encode.set_aside():
            prune(self.network, self.config.prune, self.trials())

    def extras(self, number: int) -> Sequence[Example]:
        share = self.config.partial_share if self._partial else 0
        due = range(math.floor(number * share), math.floor((number + 1) * share))
        return [self._partial[index % len(self._partial)] for index in due]

    def begin_step(self, step: int) -> None:
        super().begin_step(step)
        if self._tunes_encoder and step >= self.first_tuning_step:
            self.encode.start_tuning()
        self.network.encoder.train(self.encode.tuning)
        self.caches = []

    def learn(self, example: Example, stage: Stage) -> float:
        weight = self.weight * (_PARTIAL_WEIGHT if example.partial else 1)
        loss, cache = backpropagate(self.network, example, self.config, weight, self.encode, stage)
        self.caches = [*self.caches, cache]
        return loss

    def evaluate(self) -> list[Scores]:
        resolver = MeicResolver(TorchEngine(self.network, self.encode))
        return [evaluate(resolver, *each) for each in self._dev]
