"""A network to and from a model folder. Only trained weights are stored; the rest are the public encoder's."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from corefcli.checkpoint.files import damaged
from corefcli.checkpoint.folder import WEIGHTS, read_config, write_config
from corefcli.checkpoint.tensors import assign, read_tensors, write_tensors
from corefcli.config import C
from corefcli.neural.trainable import Trainable

N = TypeVar("N", bound=Trainable)


def save_network(folder: Path, network: Trainable) -> None:
    write_config(folder, network.config)
    # Matrices lose nothing measurable in 16 bits. Vectors are few, and some need their range.
    tensors = {name: each.half() if each.ndim > 1 else each for name, each in network.stored_tensors().items()}
    write_tensors(folder / WEIGHTS, tensors, {})


def load_network(kind: Callable[[C], N], folder: Path, config: C) -> N:
    stored = read_tensors(folder / WEIGHTS)
    network = kind(config)
    assign(network.stored_tensors(), *stored, folder / WEIGHTS)
    return network


def start_from(folder: Path, network: Trainable, parts: tuple[str, ...] = ("",)) -> list[str]:
    """Give a network the weights of the model that its settings extend. Gives the names of that model's datasets.

    What the network has more (longer mentions, new types, features and datasets) keeps its fresh values. Only the
    weights whose names begin with one of `parts` are taken.
    """
    stored, _ = read_tensors(folder / WEIGHTS)
    known = [each.name for each in read_config(folder).datasets if each.name]
    names = [each.name for each in network.config.datasets]
    weights = network.stored_tensors()
    for name, tensor in stored.items():
        if not name.startswith(parts):
            continue
        if name not in weights or tensor.shape[1:] != weights[name].shape[1:] or len(tensor) > len(weights[name]):
            raise damaged(folder / WEIGHTS, f"the weight {name} does not fit the model's settings")
        rows = [names.index(each) for each in known] if name.endswith(".datasets.weight") else slice(len(tensor))
        weights[name].detach()[rows] = tensor.to(weights[name])
    return known
