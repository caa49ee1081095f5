"""What the resolver needs of a model. Arrays go in and out as NumPy's, so the resolver itself needs no PyTorch."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from corefcli.config import ModelConfig
from corefcli.meic.memory.pairs import Pairs
from corefcli.meic.text.passages import Passage
from corefcli.meic.text.pieces import PieceSplitter

# Vectors that stay with the engine. The resolver only takes and assigns rows of them.
Vectors = Any


class Encoded(NamedTuple):
    states: np.ndarray  # (words, encoder width)
    logits: list[np.ndarray] | None = None  # what `Engine.extract` makes of them, if that is done already


class Embedded(NamedTuple):
    queries: Vectors  # see `Clusterer.project`
    memories: Vectors
    type_logits: np.ndarray | None = None  # (mentions, entity types)
    sketches: np.ndarray | None = None  # see `Shortlist`


class Engine(Protocol):
    backend: str
    device: str
    config: ModelConfig
    splitter: PieceSplitter
    ahead: int  # how many passages it pays to submit at a time

    def submit(self, passage: Passage, dataset: int | None = None) -> Callable[[], Encoded]:
        """Gives a function that waits for the result. With a `dataset`, an engine may extract ahead too."""

    def extract(self, states: np.ndarray, dataset: int) -> list[np.ndarray]:
        """See `MentionExtractor.forward`."""

    def embed(self, states: np.ndarray, dataset: int, sites: np.ndarray) -> Embedded:
        """`sites` comes from `site_arrays`."""

    def feature_scores(self) -> np.ndarray:
        """Those of the model's `Shortlist`."""

    def table(self, rows: int, like: Vectors) -> Vectors:
        """Room for that many vectors."""

    def link(self, queries: Vectors, memories: Vectors, pairs: Pairs) -> np.ndarray:
        """A logit for each row of `pairs`, all of which are for the one mention in `queries`."""
