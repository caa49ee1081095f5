"""Runs an exported network for the resolver. Imports neither PyTorch nor transformers."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
import psutil

from corefcli.config import ModelConfig
from corefcli.fastpath.vocabulary import Vocabulary
from corefcli.meic.engine import Embedded, Encoded
from corefcli.meic.memory.pairs import Pairs
from corefcli.meic.text.passages import Passage

FEATURE_SCORES = "shortlist.npy"


def usable_cores() -> int:
    """OMP_NUM_THREADS limits this engine as it does PyTorch."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit):
        return int(limit)
    from loky import cpu_count

    allowed = cpu_count()  # by a container's quota too
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


@cache
def _threads(_process: int, count: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(count)


class Graph:
    def __init__(self, path: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # faults come as exceptions
        options.enable_mem_pattern = False  # it keeps a plan for every input shape it meets
        options.add_session_config_entry("session.force_spinning_stop", "1")
        slower = ["SkipLayerNormFusion"]  # than the two operators that it replaces
        self._session = onnxruntime.InferenceSession(
            path, options, ["CPUExecutionProvider"], disabled_optimizers=slower
        )
        self._names = [argument.name for argument in self._session.get_inputs()]

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {name: arrays[int(name.removeprefix("input"))] for name in self._names})


class OnnxEngine:
    backend = "onnx"
    device = "cpu"
    ahead = 8

    def __init__(self, folder: Path, config: ModelConfig) -> None:
        self.config = config
        self._vocabulary = Vocabulary(folder, config.encoder)
        self.splitter = self._vocabulary.splitter
        self._feature_scores = np.load(folder / FEATURE_SCORES) if config.shortlist else np.empty(0)
        cores = usable_cores()
        self._workers = min(cores, 2)  # on two cores, two windows at once beat two threads on one
        self._encoder = Graph(folder / "encoder.onnx", cores - self._workers + 1)  # the workers share one pool
        self._extractor, self._embedder, self._clusterer = (
            Graph(folder / f"{name}.onnx") for name in ("extractor", "embedder", "clusterer")
        )

    def submit(self, passage: Passage, dataset: int | None = None) -> Callable[[], Encoded]:
        """The next passages are encoded while one is clustered, which keeps every core busy."""
        return _threads(os.getpid(), self._workers).submit(self._encode, passage, dataset).result

    def _encode(self, passage: Passage, dataset: int | None) -> Encoded:
        parts = (
            self._encoder(self._vocabulary.vectors(each.pieces)[None], each.pooling())[0] for each in passage.windows
        )
        states = sum(parts, next(parts))
        return Encoded(states, None if dataset is None else self.extract(states, dataset))

    def extract(self, states: np.ndarray, dataset: int) -> list[np.ndarray]:
        return self._extractor(states, np.array([dataset], np.int64))

    def embed(self, states: np.ndarray, dataset: int, sites: np.ndarray) -> Embedded:
        queries, memories, *others = self._embedder(states, np.array([dataset], np.int64), sites)
        type_logits = others[0] if self.config.entity_types else None
        return Embedded(queries, memories, type_logits, others[-1] if self.config.shortlist else None)

    def feature_scores(self) -> np.ndarray:
        return self._feature_scores

    def table(self, rows: int, like: np.ndarray) -> np.ndarray:
        return np.zeros((rows, like.shape[1]), like.dtype)

    def link(self, queries: np.ndarray, memories: np.ndarray, pairs: Pairs) -> np.ndarray:
        return self._clusterer(queries, memories, np.zeros_like(pairs.row_mention), *pairs[1:])[0]
