"""How MEIC-DT learns from a teacher."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from corefcli.checkpoint.model import start_from
from corefcli.config import TrainingConfig
from corefcli.meic.learning.pruning import prune
from corefcli.meic.learning.teaching import backpropagate_lesson, take_over_heads
from corefcli.meic.network.model import Heads, Network
from corefcli.meic.resolver import MeicResolver
from corefcli.meic.torch_engine import TorchEngine
from corefcli.resolving import Stage
from corefcli.scoring import Scores
from corefcli.training.data.teacher import Lesson, Teacher
from corefcli.training.loop.evaluation import DevSet, evaluate
from corefcli.training.loop.reuse import ReusingEncoder
from corefcli.training.loop.trainer import Trainer

_LEAST_WORDS = 800  # short texts share a step
_FITTED_STEPS = 30


def _in_groups(lessons: Iterable[Lesson]) -> Iterator[list[Lesson]]:
    group: list[Lesson] = []
    for lesson in lessons:
        group.append(lesson)
        if sum(len(each.example.words) for each in group) >= _LEAST_WORDS:
            yield group
            group = []
    if group:
        yield group


class StudentTrainer(Trainer[Sequence[Lesson]]):
    network: Network
    stages = ("encode", "backward", "update")

    def __init__(
        self,
        network: Network,
        teacher: Teacher,
        lessons: Sequence[Lesson],
        config: TrainingConfig,
        dev: Sequence[DevSet],
    ) -> None:
        self._groups = list(_in_groups(lessons))
        super().__init__(network, [self._groups], [len(self._groups)], config)
        if config.bfloat16:
            network.encoder.use_bfloat16()
        self._encode = ReusingEncoder(network)
        self._dev = dev
        self._teacher = Heads()
        self._teacher.add_heads(replace(network.config, shortlist=0), lessons[0].teacher_states().shape[1])
        start_from(teacher.folder, self._teacher, ("extractor.", "embedder.", "clusterer."))
        self._teacher.to(network.device).requires_grad_(False)
        mentions = sum(len(lesson.example.entities) for lesson in lessons)
        self._weight = len(self._groups) / max(1, mentions) / config.accumulation

    @torch.no_grad()
    def prepare(self) -> None:
        network = self.network
        sample = [lesson for group in self._groups[:: math.ceil(len(self._groups) / _FITTED_STEPS)] for lesson in group]
        own = torch.cat([network.encode(passage) for lesson in sample for passage in lesson.example.passages])
        if network.config.encoder.standardized:
            own = network.encoder.standardize_by(own)
        theirs = torch.cat([torch.from_numpy(lesson.teacher_states()) for lesson in sample])
        take_over_heads(network, self._teacher, own, theirs)

    def start_from(self, folder: Path) -> None:
        """Only the encoder, as the heads are to be the teacher's."""
        start_from(folder, self.network, ("encoder.",))
        self.prepare()

    def prune(self) -> None:
        with self._encode.set_aside():
            prune(self.network, self.config.prune, self.trials())

    def begin_step(self, step: int) -> None:
        """Nothing is dropped out: the teacher's vectors are to be matched, and there is text enough."""
        if step >= self.first_tuning_step:
            self._encode.start_tuning()

    def learn(self, example: Sequence[Lesson], stage: Stage) -> float:
        loss, network = 0.0, self.network
        for lesson in example:
            with stage("encode"), network.encoder.precision():
                own = torch.cat([self._encode(passage) for passage in lesson.example.passages]).float()
            with stage("backward"):
                theirs = network.tensor(lesson.teacher_states())
                loss += backpropagate_lesson(
                    network, self._teacher, lesson.example, own, theirs, lesson.labelled, self.config, self._weight
                )
        return loss

    def evaluate(self) -> list[Scores]:
        resolver = MeicResolver(TorchEngine(self.network, self._encode))
        return [evaluate(resolver, *each) for each in self._dev]
