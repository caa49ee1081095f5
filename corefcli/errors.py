"""The faults that a user can mend. Each is shown as one line, with no traceback."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

E = TypeVar("E", bound=str)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NO_MEMORY = re.compile("out of memory|can(no|')t allocate memory|failed to allocate|bad.alloc", re.IGNORECASE)


class CorefError(Exception):
    """A fault in what the user gave. The message is one line: the cause, then the remedy."""


class InputError(CorefError):
    """A fault in a data file, placed by file and, where there is one, line."""

    def __init__(self, file: str, line: int | None, message: str) -> None:
        super().__init__(f"{file}: {message}" if line is None else f"{file}:{line}: {message}")
        self._arguments = file, line, message

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """So that it can leave a worker of the caller's process pool."""
        return type(self), self._arguments


class ModelError(CorefError):
    """A model, checkpoint or encoder that cannot be loaded."""


@contextmanager
def reporting_memory() -> Iterator[None]:
    """The errors of PyTorch and ONNX Runtime are told by their text, so that neither need be imported."""
    try:
        yield
    except CorefError:
        raise
    except Exception as error:
        if not (isinstance(error, MemoryError) or _NO_MEMORY.search(str(error))):
            raise
        on_gpu = re.search("CUDA|MPS|HIP", str(error))
        raise CorefError(
            f"{'the GPU' if on_gpu else 'this machine'} is out of memory; take a smaller model or fewer --workers, "
            f"in training lower --segment-words or --window{', or use --device cpu' if on_gpu else ''}"
        ) from None


def choose(argument: str, value: str | None, choices: Iterable[E]) -> E | None:
    """From the word that a caller gives to the package's own value."""
    known = {str(choice): choice for choice in choices}
    if value is not None and value not in known:
        raise CorefError(f"{argument}={value!r} is not known; give one of {', '.join(known)}")
    return None if value is None else known[value]


def first_line(error: BaseException) -> str:
    """Another library's message, cut to fit into one of ours."""
    return str(error).strip().partition("\n")[0].rstrip(". ") or type(error).__name__


def harmless(text: str) -> str:
    """One line in which a terminal finds nothing to obey."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        with suppress(OSError):
            print(prefix + harmless(record.getMessage()), file=sys.stderr)


def log_to_stderr() -> logging.Handler:
    """For a command and its workers. The library leaves logging to its caller."""
    logger = logging.getLogger("corefcli")
    logger.addHandler(handler := _StderrHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    return handler
