"""A network to and from a model folder. Only trained weights are stored; the rest are the public encoder's."""

from pathlib import Path

from corefcli.checkpoint.folder import FORMAT_VERSION, WEIGHTS, write_config
from corefcli.checkpoint.tensors import assign, read_tensors, write_tensors
from corefcli.config import ModelConfig
from corefcli.meic.network import Network


def save_network(folder: Path, network: Network) -> None:
    write_config(folder, network.config)
    write_tensors(folder / WEIGHTS, network.stored_tensors(), FORMAT_VERSION, {})


def load_network(folder: Path, config: ModelConfig) -> Network:
    stored, _ = read_tensors(folder / WEIGHTS, FORMAT_VERSION)
    network = Network(config)
    assign(network.stored_tensors(), stored, folder / WEIGHTS)
    return network
