"""Writing text so that a file appears whole or not at all."""

import errno
import io
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from corefcli.errors import CorefError
from corefcli.files.lines import STANDARD_STREAM

# These may lead to a regular file that the shell has opened, which must be written through and not replaced.
_DESCRIPTOR_NAMES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
_GZIP_WINDOW_BITS = 31
_REMEDIES = {
    errno.ENOENT: "create its folder first",
    errno.EACCES: "check the permissions of the file and its folder",
    errno.EISDIR: "name a file",
    errno.ENOSPC: "free some space",
}


class FolderPath(type(Path())):  # type: ignore[misc]
    """A path that was typed with a slash at its end, and so is a folder even before it exists."""


class PipeClosed(Exception):
    """Whoever was reading the output has stopped."""


@contextmanager
def open_output(path: Path | None) -> Iterator[Callable[[str], None]]:
    """A function that writes UTF-8 to `path`, gzipped if its name ends in .gz, or to standard output."""
    path = path or STANDARD_STREAM
    name = "standard output" if path == STANDARD_STREAM else str(path)
    packer = zlib.compressobj(wbits=_GZIP_WINDOW_BITS) if path.suffix.lower() == ".gz" else None
    with _open_bytes(path, name) as stream:

        def write(text: str) -> None:
            data = text.encode(errors="backslashreplace")  # which is also how JSON spells a lone surrogate
            _write_all(stream, packer.compress(data) if packer else data, name)

        yield write
        if packer:
            _write_all(stream, packer.flush(), name)


def replace_file(path: Path, data: bytes) -> None:
    """For a file that is written again and again. The next write clears away what a killed one left."""
    with _replacing(path, f".{path.name}.partial", str(path)) as stream:
        _write_all(stream, data, str(path))


def is_stream(path: Path) -> bool:
    """Whether it is written through, and not replaced."""
    with _reporting(str(path)):
        return path.exists() and (not path.is_file() or str(path).startswith(_DESCRIPTOR_NAMES))


def guard_standard_streams() -> None:
    """Have a fault in `print` raised as a write to any output is, and keep messages out of the data."""
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    elif isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stdout is not None and not _is_windows_console():
        stream = io.BufferedWriter(_StandardOutput(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(stream, "utf-8", "replace", line_buffering=stream.isatty())


def _is_windows_console() -> bool:
    """Python's own stream turns UTF-8 into what such a console shows (PEP 528)."""
    return type(getattr(getattr(sys.stdout, "buffer", None), "raw", None)).__name__ == "_WindowsConsoleIO"


class _StandardOutput(io.FileIO):
    _failed = False

    def write(self, data: Any) -> int:
        """A fault is raised once, and what is written after it is dropped."""
        if self._failed:
            return len(data)
        with _reporting("standard output"):
            try:
                return super().write(data)
            except OSError:
                self._failed = True
                raise


def make_folder(folder: Path) -> None:
    with _reporting(str(folder)):
        folder.mkdir(parents=True, exist_ok=True)


def check_writable(path: Path) -> None:
    """For a file whose folders are yet to be made."""
    with _reporting(str(path)):
        nearest = next(place for place in (path, *path.parents) if place.exists())
        if nearest.is_dir() == (nearest == path):
            code = errno.EISDIR if nearest == path else errno.ENOTDIR
            raise OSError(code, os.strerror(code))
        if not os.access(nearest, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def _open_bytes(path: Path, name: str) -> AbstractContextManager[IO[bytes]]:
    """The streams are unbuffered, so that a fault shows at the write and not again when the program exits."""
    if path == STANDARD_STREAM:
        return _standard_output(name)
    with _reporting(name):
        with suppress(FileNotFoundError):
            path.stat()  # reports a loop of links
        if is_stream(path):
            return path.open("ab", buffering=0)
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return _replacing(path.resolve(), f".corefcli-{zlib.crc32(os.fsencode(path.resolve().name)):08x}.tmp", name)


@contextmanager
def _standard_output(name: str) -> Iterator[IO[bytes]]:
    if sys.stdout is None:
        raise CorefError(f"{name} is closed; name an output file")
    with _reporting(name):
        sys.stdout.flush()
    yield getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)


@contextmanager
def _replacing(path: Path, draft_name: str, name: str) -> Iterator[IO[bytes]]:
    """A kill at any moment leaves the old file or the new one, and the next run removes the draft."""
    draft = path.with_name(draft_name)
    with _reporting(name):
        draft.unlink(missing_ok=True)
        stream = draft.open("xb", buffering=0)
        created = os.fstat(stream.fileno())

    def is_own() -> bool:
        return draft.exists() and os.path.samestat(created, draft.stat())

    try:
        with stream:
            with _reporting(name), suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield stream
            with _reporting(name):
                os.fsync(stream.fileno())
            if not is_own():
                raise CorefError(f"{name}: another run has begun to write it; give each run its own output")
        with _reporting(name):
            draft.replace(path)
    finally:
        if is_own():
            draft.unlink(missing_ok=True)


def _write_all(stream: IO[bytes], data: bytes, name: str) -> None:
    rest = memoryview(data)
    with _reporting(name):
        while rest:
            rest = rest[stream.write(rest) or 0 :]


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise PipeClosed from None
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and name == "standard output":
            raise PipeClosed from None
        remedy = _REMEDIES.get(error.errno or 0, "choose another place")
        raise CorefError(f"{name}: cannot write it: {error.strerror or error}; {remedy}") from None
