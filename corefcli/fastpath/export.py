"""Exports a network's own modules to ONNX, and checks the result against them."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.export import Dim

from corefcli.config import Classifier
from corefcli.fastpath.attention import fuse_attention
from corefcli.fastpath.engine import FEATURE_SCORES, Graph
from corefcli.fastpath.progress import Step, showing
from corefcli.fastpath.quantizing import measure_channels, quantize, wide_layers
from corefcli.fastpath.vocabulary import save_tokenizer, save_vectors
from corefcli.language import ENGLISH
from corefcli.meic.memory.features import FEATURE_COUNT
from corefcli.meic.network.encoder import Encoder
from corefcli.meic.network.model import Network
from corefcli.neural.paging import releaser

_LEAST_COSINE = 0.95  # between int8 and fp32 word states
_MOST_ERROR = 0.5  # of the logits and vectors above them
_LAYERS_IN_A_STEP = 24
_FREE = Dim.DYNAMIC
_SHAPES = {
    "encoder": ({1: _FREE}, {0: _FREE, 1: _FREE}),
    "extractor": ({0: _FREE}, None),
    "embedder": ({0: _FREE}, None, {1: _FREE}),
    "clusterer": (None, *({0: _FREE},) * 5),
}


class _Embedder(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.embedder, self.clusterer = network.embedder, network.clusterer
        self.sketch = network.shortlist and network.shortlist.sketch

    def forward(self, states: Tensor, dataset: Tensor, sites: Tensor) -> tuple[Tensor, ...]:
        vectors = self.embedder(states, dataset, sites)
        others = [layer(vectors) for layer in (self.embedder.types, self.sketch) if layer is not None]
        return *self.clusterer.project(vectors), *others


class _Sample(NamedTuple):
    inputs: tuple[Tensor, ...]
    outputs: Sequence[Tensor]


@torch.no_grad()
def export_network(network: Network, folder: Path) -> None:
    """Raises whatever the exporter does, or ValueError if the export is unfaithful. It uses the network up."""
    encoder = network.encoder
    steps = 2 + len(list(wide_layers(encoder.model))) // _LAYERS_IN_A_STEP + len(_SHAPES)
    with showing("Trying the encoder", steps) as step, _silence():
        # The first is traced. The others are checked, in case a size was taken for a constant.
        samples = _quantize_encoder(encoder, (24, 2, network.config.encoder.window), folder, step)
        heads = [_head_samples(network, states) for _, (states,) in samples]
        for name, module in {
            "extractor": network.extractor,
            "embedder": _Embedder(network),
            "clusterer": network.clusterer,
        }.items():
            for layer in list(wide_layers(module)):
                quantize(module, layer)
            _export(name, module, [each[name] for each in heads], folder, step)
        _export("encoder", encoder, samples, folder, step)
    if network.shortlist is not None:
        np.save(folder / FEATURE_SCORES, network.shortlist.feature_scores.numpy())


def _quantize_encoder(encoder: Encoder, sizes: Sequence[int], folder: Path, step: Step) -> list[_Sample]:
    """Gives what it answered before, on texts of these sizes. Only one layer's own weights are in memory at a time."""
    model, release = encoder.model, releaser(encoder.parameters())
    *short, full = (_encoder_inputs(encoder, size) for size in sizes)
    with ExitStack() as hooks:
        for layer in encoder.layers:
            hooks.enter_context(layer.register_forward_hook(lambda *_: release()))
        samples = [_Sample(inputs, [encoder(*inputs)]) for inputs in short]
        samples.append(_Sample(full, [fuse_attention(model, lambda: encoder(*full))]))
        channels = measure_channels(model, _encoder_inputs(encoder, 160)[0])
    step("Storing the vocabulary")
    _save_vocabulary(encoder, folder, release)
    model.set_input_embeddings(None)
    for number, (name, own) in enumerate(channels.items(), 1):
        if number % _LAYERS_IN_A_STEP == 0:
            step("Rounding the encoder's weights")
        quantize(model, name, own)
        release()
    return samples


def _encoder_inputs(encoder: Encoder, size: int) -> tuple[Tensor, Tensor]:
    splitter = encoder.splitter
    room = encoder.config.window - len(splitter.prefix) - len(splitter.suffix)
    text = (list(splitter.split(ENGLISH.sample + " ")) * size)[: min(size, room)]
    pieces = torch.tensor([splitter.prefix + text + splitter.suffix])
    pooling = torch.eye(pieces.shape[1])[len(splitter.prefix) :][: len(text) - 1].clone()
    return encoder.model.get_input_embeddings()(pieces).half().float(), pooling


def _head_samples(network: Network, states: Tensor) -> dict[str, _Sample]:
    starts = torch.arange(0, len(states), 2)
    sites = torch.stack([starts, starts + 1, starts // 2 % (len(network.config.zero_relations) + 1), starts % 3 // 2])
    dataset = network.dataset_tensor(len(states) // 3 % len(network.config.datasets))
    queries, memories, *_ = embedded = _Embedder(network)(states, dataset, sites)
    rows = torch.arange(len(memories) + 3) // (1 if network.config.classifier is Classifier.LINEAR else 2)
    features = torch.arange(FEATURE_COUNT).repeat(len(rows), 1)
    row_mention = torch.zeros(int(rows[-1]) + 1, dtype=torch.int64)
    pairs = queries[:1].clone(), memories, row_mention, rows, torch.arange(len(rows)) % len(memories), features
    return {
        "extractor": _Sample((states, dataset), network.extractor(states, dataset)),
        "embedder": _Sample((states, dataset, sites), embedded),
        "clusterer": _Sample(pairs, [network.clusterer(*pairs)]),
    }


def _export(name: str, module: nn.Module, samples: Sequence[_Sample], folder: Path, step: Step) -> None:
    step(f"Exporting the {name}")
    (traced, _), *checked = samples
    path, names = folder / f"{name}.onnx", [f"input{index}" for index in range(len(traced))]
    program = torch.onnx.export(
        module.eval(), traced, input_names=names, dynamic_shapes=_SHAPES[name], dynamo=True, verbose=False
    )
    assert program is not None
    program.save(path, external_data=True)
    del program
    if name == "encoder":
        module.to("meta")  # so that it is not in memory twice
    graph = Graph(path)
    for inputs, outputs in checked:
        found = graph(*(tensor.numpy() for tensor in inputs))
        if not all(_is_faithful(name, ours, theirs) for ours, theirs in zip(outputs, found, strict=True)):
            raise ValueError(f"the exported {name} gives other results")


def _is_faithful(name: str, ours: Tensor, theirs: np.ndarray) -> bool:
    if name == "encoder":
        return bool(torch.cosine_similarity(ours, torch.from_numpy(theirs)).mean() > _LEAST_COSINE)
    return np.allclose(ours.numpy(), theirs, rtol=0.1, atol=_MOST_ERROR)


@contextmanager
def _silence() -> Iterator[None]:
    """The exporter talks through warnings, logging and print. None of it is for our users."""
    root = logging.getLogger()
    disabled, handlers = root.manager.disable, root.handlers[:]
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(disabled)
        root.handlers[:] = handlers


def _save_vocabulary(encoder: Encoder, folder: Path, release: Callable[[], None]) -> None:
    embedding = encoder.model.get_input_embeddings()
    table = getattr(embedding, "table", embedding)

    def runs() -> Iterator[np.ndarray]:
        for pieces in torch.arange(table.num_embeddings).split(4096):
            yield table(pieces).numpy()
            release()

    cases = embedding.cases.weight.detach() if encoder.config.capitals else torch.zeros(1, table.embedding_dim)
    save_vectors(runs(), cases.numpy(), folder)
    save_tokenizer(encoder, folder)
