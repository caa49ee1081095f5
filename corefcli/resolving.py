"""What the resolvers of both systems have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from corefcli.config import SystemConfig
from corefcli.document import Link, Text

# Wraps a named piece of work, so that a profiler can measure it.
Stage = Callable[[str], AbstractContextManager[object]]
# Whether a resolver may start on later texts, or a function that says so at the end of each.
ReadAhead = bool | Callable[[], bool]


def is_allowed(read_ahead: ReadAhead) -> bool:
    return read_ahead() if callable(read_ahead) else read_ahead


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
    network: Any = None  # the PyTorch module, if it runs one

    @abstractmethod
    def resolve(
        self, texts: Iterable[Text], read_ahead: ReadAhead = False, progress: Progress = UNREPORTED
    ) -> Iterator[Iterable[Link]]:
        """The links of each text, to be exhausted before the next text's are taken.

        `read_ahead` lets it start on later texts, which may be faster. It holds results back until they come.
        """
