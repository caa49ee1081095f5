"""The training checkpoint: one file, replaced whole, with all that a killed run needs to go on."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from corefcli.checkpoint.files import damaged
from corefcli.checkpoint.migrations import migrate_run
from corefcli.checkpoint.parsing import from_json, model_from_json
from corefcli.checkpoint.tensors import assign, read_tensors, write_tensors
from corefcli.config import PretrainedConfig, SystemConfig, TrainingConfig
from corefcli.errors import CorefError

_SUM = "sum:"


@dataclass(frozen=True)
class DatasetResult:
    name: str
    conll: float
    zero: float | None  # None if the dataset has no zeros


@dataclass(frozen=True)
class EpochResult:
    """Scores are F1 on the dev set, in percent: the mean over the datasets."""

    epoch: int
    step: int
    loss: float
    conll: float
    muc: float
    bcub: float
    ceafe: float
    mentions: float
    datasets: tuple[DatasetResult, ...] = ()
    averaged: int = 1  # how many epochs' weights the scored model is the mean of


@dataclass(frozen=True)
class RunState:
    model: SystemConfig
    training: TrainingConfig
    corpus_digest: str
    step: int = 0  # how many are done
    loss_sum: float = 0.0  # since the last result
    results: tuple[EpochResult, ...] = ()
    averaged: int = 0  # how many epochs' weights the checkpoint has summed

    @property
    def best(self) -> EpochResult | None:
        return max(reversed(self.results), key=lambda result: result.conll, default=None)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    state: RunState
    options: dict[str, Any]
    tensors: dict[str, Tensor]
    sums: dict[str, Tensor]  # for the weights' average
    header: dict[str, Any]  # its counters are the parts of the optimiser's state that are not tensors

    @classmethod
    def read(cls, path: Path) -> Self:
        tensors, header = read_tensors(path)
        try:
            stored = migrate_run(header["state"], header["format_version"])
            model = model_from_json(stored["model"], "state.model")
            stand_in = asdict(SystemConfig(PretrainedConfig(""), model.system))  # the field's type names no system
            state = replace(from_json(RunState, {**stored, "model": stand_in}, "state"), model=model)
            sums = {name.removeprefix(_SUM): tensors.pop(name) for name in list(tensors) if name.startswith(_SUM)}
            return cls(path, state, header["options"], tensors, sums, header)
        except (KeyError, TypeError, ValueError, CorefError) as error:
            raise damaged(path, f"its header is wrong: {error}") from error

    def restore(self, weights: Mapping[str, Tensor], optimizer: torch.optim.Optimizer) -> None:
        assign(
            weights, {name: tensor for name, tensor in self.tensors.items() if "/" not in name}, self.header, self.path
        )
        order = [weight for group in optimizer.param_groups for weight in group["params"]]
        number = {id(weight): index for index, weight in enumerate(order)}
        moments: dict[int, dict[str, Any]] = {}
        for name, value in {**self.tensors, **self.header["counters"]}.items():
            weight, _, key = name.partition("/")
            if key:
                moments.setdefault(number[id(weights[weight])], {})[key] = value
        optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})


def write_checkpoint(
    path: Path,
    state: RunState,
    options: Mapping[str, Any],
    weights: Mapping[str, Tensor],
    sums: Mapping[str, Tensor],
    optimizer: torch.optim.Optimizer,
) -> None:
    moments = {
        f"{name}/{key}": value
        for name, weight in weights.items()
        for key, value in sorted(optimizer.state.get(weight, {}).items())
    }
    tensors = {name: value for name, value in moments.items() if isinstance(value, Tensor)}
    counters = {name: value for name, value in moments.items() if name not in tensors}
    header = {"state": asdict(state), "options": dict(options), "counters": counters}
    write_tensors(path, {**weights, **tensors, **{_SUM + name: total for name, total in sums.items()}}, header)
