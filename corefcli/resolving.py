"""What the resolvers of both systems have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from corefcli.config import SystemConfig
from corefcli.document import Decision, Text

# Wraps a named piece of work, so that a profiler can measure it.
Stage = Callable[[str], AbstractContextManager[object]]


class Progress(NamedTuple):
    """How a caller follows a resolver's work."""

    stage: Stage = nullcontext
    advance: Callable[[int], object] = lambda words: None  # told how many more words are done
    pause: Callable[[], object] = lambda: None  # told that a result or a note may now be written to the terminal


UNREPORTED = Progress()


class Resolver(ABC):
    config: SystemConfig
    backend: str
    device: str
    stages: tuple[str, ...]  # the names that `Progress.stage` gets
    network: Any = None  # the PyTorch module, if it runs one

    @abstractmethod
    def resolve(self, text: Text, progress: Progress = UNREPORTED) -> Iterable[Decision]:
        """Begin on a text. Several may be begun before the first is gone through, and then share batches or cores."""

    @abstractmethod
    def has_room(self, texts: int, words: int) -> bool:
        """Whether it pays to begin another text, with so many waiting."""
