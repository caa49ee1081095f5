"""Exports a network's own modules to ONNX, and checks the result against them."""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.export import Dim

from corefcli.config import Classifier
from corefcli.fastpath.attention import fuse_attention
from corefcli.fastpath.engine import FEATURE_SCORES, Graph
from corefcli.fastpath.quantizing import quantize
from corefcli.fastpath.smoothing import smooth
from corefcli.fastpath.vocabulary import save_tokenizer, save_vectors
from corefcli.language import ENGLISH
from corefcli.meic.memory.features import FEATURE_COUNT
from corefcli.meic.network.model import Network

_LEAST_COSINE = 0.95  # between int8 and fp32 word states
_MOST_LOGIT_ERROR = 0.5


class _Embedder(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.embedder, self.clusterer = network.embedder, network.clusterer
        self.sketch = network.shortlist and network.shortlist.sketch

    def forward(self, states: Tensor, dataset: Tensor, sites: Tensor) -> tuple[Tensor, ...]:
        vectors = self.embedder(states, dataset, sites)
        others = [layer(vectors) for layer in (self.embedder.types, self.sketch) if layer is not None]
        return *self.clusterer.project(vectors), *others


def export_network(network: Network, folder: Path) -> None:
    """Raises whatever the exporter does, or ValueError if the export is unfaithful. It uses the network up."""
    if network.shortlist is not None:
        np.save(folder / FEATURE_SCORES, network.shortlist.feature_scores.detach().numpy())
    modules = {
        "encoder": network.encoder,
        "extractor": network.extractor,
        "embedder": _Embedder(network),
        "clusterer": network.clusterer,
    }
    free = Dim.DYNAMIC
    shapes = {
        "encoder": ({1: free}, {0: free, 1: free}),
        "extractor": ({0: free}, None),
        "embedder": ({0: free}, None, {1: free}),
        "clusterer": (None, *({0: free},) * 5),
    }
    with torch.no_grad(), _silence():
        # Checked on other sizes than it was traced on, in case a size was taken for a constant.
        traced, *checked = (_inputs(network, size) for size in (24, 2, network.config.encoder.window))
        fuse_attention(network.encoder.model, checked[-1]["encoder"][0])
        _save_vocabulary(network.encoder, folder)
        smooth(network.encoder.model, _inputs(network, 160)["encoder"][0])
        network.encoder.model.set_input_embeddings(None)
        for name, module in modules.items():
            path = folder / f"{name}.onnx"
            names = [f"input{index}" for index in range(len(traced[name]))]
            program = torch.onnx.export(
                module.eval(), traced[name], input_names=names, dynamic_shapes=shapes[name], dynamo=True, verbose=False
            )
            assert program is not None
            if name in ("encoder", "clusterer"):
                quantize(program.model.graph)
            program.save(path, external_data=True)
            del program
            _check(name, module, Graph(path), [inputs[name] for inputs in checked])


def _inputs(network: Network, size: int) -> dict[str, tuple[Tensor, ...]]:
    splitter = network.encoder.splitter
    room = network.config.encoder.window - len(splitter.prefix) - len(splitter.suffix)
    text = (list(splitter.split(ENGLISH.sample + " ")) * size)[: min(size, room)]
    pieces = torch.tensor([splitter.prefix + text + splitter.suffix])
    pooling = torch.eye(pieces.shape[1])[len(splitter.prefix) :][: len(text) - 1].clone()
    states = network.encoder(pieces, pooling)
    vectors = network.encoder.model.get_input_embeddings()(pieces).half().float()
    starts = torch.arange(0, len(states), 2)
    sites = torch.stack([starts, starts + 1, starts // 2 % (len(network.config.zero_relations) + 1), starts % 3 // 2])
    dataset = network.dataset_tensor(size // 3 % len(network.config.datasets))
    queries, memories, *_ = _Embedder(network)(states, dataset, sites)
    rows = torch.arange(len(memories) + 3) // (1 if network.config.classifier is Classifier.LINEAR else 2)
    features = torch.arange(FEATURE_COUNT).repeat(len(rows), 1)
    row_mention = torch.zeros(int(rows[-1]) + 1, dtype=torch.int64)
    return {
        "encoder": (vectors, pooling),
        "extractor": (states, dataset),
        "embedder": (states, dataset, sites),
        "clusterer": (
            queries[:1].clone(),
            memories,
            row_mention,
            rows,
            torch.arange(len(rows)) % len(memories),
            features,
        ),
    }


def _check(name: str, module: nn.Module, graph: Graph, samples: Sequence[tuple[Tensor, ...]]) -> None:
    for inputs in samples:
        outputs = module(*inputs)
        found = graph(*(tensor.numpy() for tensor in inputs))
        for ours, theirs in zip(outputs if isinstance(outputs, tuple) else [outputs], found, strict=True):
            if name == "encoder":
                faithful = bool(torch.cosine_similarity(ours, torch.from_numpy(theirs)).mean() > _LEAST_COSINE)
            elif name == "clusterer":
                faithful = np.allclose(ours.numpy(), theirs, rtol=0.1, atol=_MOST_LOGIT_ERROR)
            else:
                faithful = np.allclose(ours.numpy(), theirs, rtol=1e-3, atol=1e-3)
            if not faithful:
                raise ValueError(f"the exported {name} gives other results")


@contextmanager
def _silence() -> Iterator[None]:
    """The exporter and the quantizer talk through warnings, logging and print. None of it is for our users."""
    root = logging.getLogger()
    disabled, handlers = root.manager.disable, root.handlers[:]
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(disabled)
        root.handlers[:] = handlers


@torch.no_grad()
def _save_vocabulary(encoder: Any, folder: Path) -> None:
    embedding = encoder.model.get_input_embeddings()
    table = getattr(embedding, "table", embedding)
    runs = (table(pieces).numpy() for pieces in torch.arange(table.num_embeddings).split(10_000))
    cases = embedding.cases.weight.detach() if encoder.config.capitals else torch.zeros(1, table.embedding_dim)
    save_vectors(runs, cases.numpy(), folder)
    save_tokenizer(encoder, folder)
