"""What the resolvers of both systems have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from corefcli.config import SystemConfig
from corefcli.document import Link, Text

# Wraps a named piece of work, so that a profiler can measure it.
Stage = Callable[[str], AbstractContextManager[object]]


class Progress(NamedTuple):
    """How a caller follows a resolver's work."""

    stage: Stage = nullcontext
    advance: Callable[[int], object] = lambda words: None  # told how many more words are done


UNREPORTED = Progress()


class Resolver(ABC):
    config: SystemConfig
    backend: str
    device: str
    stages: tuple[str, ...]  # the names that `Progress.stage` gets

    @abstractmethod
    def resolve(
        self, texts: Iterable[Text], read_ahead: bool = False, progress: Progress = UNREPORTED
    ) -> Iterator[Iterable[Link]]:
        """The links of each text, to be exhausted before the next text's are taken.

        `read_ahead` lets it start on later texts, which may be faster. In a pipe it would hold results back.
        """
