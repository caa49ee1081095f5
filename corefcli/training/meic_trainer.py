"""How MEIC-DT learns, and is judged."""

import math
from collections.abc import Sequence

import torch

from corefcli.config import TrainingConfig
from corefcli.meic.cache import EntityCache
from corefcli.meic.network import Network
from corefcli.meic.objective import Example, backpropagate
from corefcli.meic.resolver import MeicResolver
from corefcli.meic.torch_engine import TorchEngine
from corefcli.resolving import Stage
from corefcli.scoring import Scores
from corefcli.training.evaluation import DevSet, evaluate
from corefcli.training.reuse import ReusingEncoder
from corefcli.training.sampling import epoch_counts
from corefcli.training.trainer import Trainer

_SAMPLED_PASSAGES = 10


class MeicTrainer(Trainer[Example]):
    network: Network
    stages = ("encode", "extract", "cluster", "backward", "update")

    def __init__(
        self,
        network: Network,
        datasets: Sequence[Sequence[Example]],
        config: TrainingConfig,
        dev: Sequence[DevSet] = (),
    ) -> None:
        sizes = [[len(example.words) for example in own] for own in datasets]
        super().__init__(network, datasets, epoch_counts(sizes, config.sampling_exponent), config)
        network.encoder.bfloat16_on_cpu = config.bfloat16
        self.encode = ReusingEncoder(network)
        self._dev = dev
        self._examples = examples = [example for own in datasets for example in own]
        # One scale for all documents, so that a mention counts the same in a short one as in a long one.
        self.weight = len(examples) / max(1, sum(len(example.entities) for example in examples)) / config.accumulation
        self._tunes_encoder = any(weight.requires_grad for weight in network.encoder.parameters())
        self.caches: list[EntityCache] = []  # as each example of the last step left its own

    @torch.no_grad()
    def prepare(self) -> None:
        """Give the encoder its statistics from a passage of several examples."""
        network = self.network
        if network.config.encoder.standardized:
            sample = self._examples[:: math.ceil(len(self._examples) / _SAMPLED_PASSAGES)]
            network.encoder.standardize_by(torch.cat([network.encode(example.passages[0]) for example in sample]))

    def begin_step(self, step: int) -> None:
        super().begin_step(step)
        if self._tunes_encoder and step >= self.first_tuning_step:
            self.encode.start_tuning()
        self.network.encoder.train(self.encode.tuning)
        self.caches = []

    def learn(self, example: Example, stage: Stage) -> float:
        loss, cache = backpropagate(self.network, example, self.config, self.weight, self.encode, stage)
        self.caches.append(cache)
        return loss

    def evaluate(self) -> list[Scores]:
        resolver = MeicResolver(TorchEngine(self.network, self.encode))
        return [evaluate(resolver, *each) for each in self._dev]
