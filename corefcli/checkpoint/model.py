"""A network to and from a model folder. Only trained weights are stored; the rest are the public encoder's."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from corefcli.checkpoint.folder import FORMAT_VERSION, WEIGHTS, write_config
from corefcli.checkpoint.tensors import assign, read_tensors, write_tensors
from corefcli.config import C
from corefcli.neural.trainable import Trainable

N = TypeVar("N", bound=Trainable)


def save_network(folder: Path, network: Trainable) -> None:
    write_config(folder, network.config)
    write_tensors(folder / WEIGHTS, network.stored_tensors(), FORMAT_VERSION, {})


def load_network(kind: Callable[[C], N], folder: Path, config: C) -> N:
    stored, _ = read_tensors(folder / WEIGHTS, FORMAT_VERSION)
    network = kind(config)
    assign(network.stored_tensors(), stored, folder / WEIGHTS)
    return network
