"""Turning a file or standard input into lines of text, with their line ends untouched."""

import codecs
import errno
import gzip
import io
import logging
import os
import sys
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from corefcli.errors import CorefError, InputError

logger = logging.getLogger(__name__)

STANDARD_STREAM = Path("-")
BOM = "\ufeff"
MAX_LINE_CHARACTERS = 64_000_000  # a jsonlines line is a whole document; a long novel takes about 10 million
MAX_BLANK_LINES = 1_000_000
MAX_PACKING = 300  # corpora pack to about a twentieth
FRAGMENT_CHARACTERS = 65_536

_ANY_PACKING_BYTES = 5_000_000
_OPENING_BYTES = 4096
_ARCHIVES = ("ZIP", "TAR", "7Z", "RAR", "BZ2", "XZ", "ZST", "GZ")
_LINE_ENDS = ("\n", "\r")
_NAME_IT = "name the file's encoding, as in --encoding cp1252 or --encoding utf-16-le"
_GZIP_MAGIC = b"\x1f\x8b"
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


class _Peeked(io.RawIOBase):
    """A stream, possibly a pipe, whose first bytes can be seen before it is read, and which counts what it gives."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.head = self._unread = stream.read(4)
        self.position = 0
        self.opening = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = len(buffer)
        chunk, self._unread = self._unread[:size] or self._stream.read1(size), self._unread[size:]
        buffer[: len(chunk)] = chunk
        if self.position < _OPENING_BYTES:
            self.opening += chunk
        self.position += len(chunk)
        return len(chunk)


def display_name(path: Path) -> str:
    return "<stdin>" if path == STANDARD_STREAM else str(path)


def check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        raise CorefError(f"unknown encoding {encoding!r}; give --encoding a name such as utf-8 or cp1252") from None


def check_readable(path: Path) -> None:
    """Without opening it, which would use up a named pipe."""
    try:
        if path != STANDARD_STREAM and path.stat() and not os.access(path, os.R_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError as error:
        raise unreadable(str(path), error) from None


def read_fragments(
    path: Path, encoding: str, remedy: str = _NAME_IT, errors: str = "strict"
) -> Generator[str, None, None]:
    """The lines of a plain or gzipped file, a long one in several fragments.

    A byte-order mark overrides `encoding`; UTF-8's stays in the text.
    """
    file = display_name(path)
    if path == STANDARD_STREAM and sys.stdin is None:
        raise CorefError("standard input is closed; name an input file")
    number, length, blank = 1, 0, 0
    try:
        with ExitStack() as stack:
            data = _Peeked(sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(path.open("rb")))
            packed = data
            if data.head.startswith(_GZIP_MAGIC):
                if path != STANDARD_STREAM and path.is_file():
                    _try_unpacking(path)
                data = _Peeked(stack.enter_context(gzip.open(io.BufferedReader(data))))
            encoding = next((name for mark, name in _MARKED_ENCODINGS if data.head.startswith(mark)), encoding)
            for fragment in _fragments(io.TextIOWrapper(io.BufferedReader(data), encoding, errors, newline="")):
                length += len(fragment)
                if "\0" in fragment:
                    raise _not_text(file, data.opening) or InputError(
                        file, number, f"NUL bytes; if this is text, {remedy}"
                    )
                blank = blank + 1 if fragment.isspace() else 0
                if blank > MAX_BLANK_LINES:
                    raise InputError(file, number, f"more than {MAX_BLANK_LINES:,} blank lines in a row; remove them")
                _check_packing(file, data.position, packed.position)
                if length > MAX_LINE_CHARACTERS:
                    raise InputError(
                        file, number, f"a line of more than {MAX_LINE_CHARACTERS:,} characters; split the document"
                    )
                if fragment[-1] in _LINE_ENDS:
                    number, length = number + 1, 0
                yield fragment
    except UnicodeDecodeError as error:
        offset = data.position - len(error.object) + error.start
        raise _not_text(file, data.opening) or InputError(
            file,
            number + error.object.count(b"\n", 0, error.start),
            f"byte 0x{error.object[error.start]:02x} at position {offset} is not {encoding}; {remedy}",
        ) from None
    except UnicodeError as error:
        raise InputError(file, None, f"not {encoding} ({error}); {remedy}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(file, None, f"damaged or cut-off gzip data ({error}); get the file again") from None
    except OSError as error:
        raise unreadable(file, error) from None


def _check_packing(file: str, unpacked: int, packed: int) -> None:
    if unpacked > max(_ANY_PACKING_BYTES, MAX_PACKING * packed):
        raise InputError(file, None, f"it unpacks to over {MAX_PACKING} times its size, as no real text does")


def _try_unpacking(path: Path) -> None:
    """Unpacking alone is far faster than reading, so a file beyond the limit is refused before any work is done."""
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), path.open("rb") as packed, gzip.open(packed) as data:
        while data.read(2**20):
            _check_packing(str(path), data.tell(), packed.tell())


def _not_text(file: str, opening: bytes) -> InputError | None:
    import filetype

    if (kind := filetype.guess(opening)) is None:
        return None
    name = kind.extension.upper()
    name = "DOCX" if name == "ZIP" and b"word/" in opening else name
    if name in ("EPUB", "DOCX", "PDF"):
        remedy = f"give predict or convert a file whose name ends in .{name.lower()}"
        return InputError(file, None, f"this is {'an' if name == 'EPUB' else 'a'} {name} file; {remedy}")
    remedy = "unpack it first" if name in _ARCHIVES else "save or export it as plain text first"
    return InputError(file, None, f"this is a {name} file; {remedy}")


def _fragments(text: io.TextIOWrapper) -> Iterator[str]:
    while fragment := text.readline(FRAGMENT_CHARACTERS):
        while len(fragment) == FRAGMENT_CHARACTERS and fragment[-1] == "\r":
            # The limit may have fallen inside a CRLF.
            following = text.readline(FRAGMENT_CHARACTERS)
            if following in ("\n", ""):
                fragment += following
                break
            yield fragment
            fragment = following
        yield fragment


def rest_of_line(fragment: str, following: Iterator[str]) -> Iterator[str]:
    """`fragment`, and those after it that are of the same line."""
    yield fragment
    while not fragment.endswith(_LINE_ENDS) and (fragment := next(following, "")):
        yield fragment


def whole_lines(fragments: Iterable[str]) -> Iterator[str]:
    fragments = iter(fragments)
    for fragment in fragments:
        yield fragment if fragment[-1] in _LINE_ENDS else "".join(rest_of_line(fragment, fragments))


def without_bom(fragments: Iterable[str]) -> Iterator[str]:
    fragments = iter(fragments)
    return filter(None, chain([next(fragments, "").removeprefix(BOM)], fragments))


def unreadable(file: str, error: OSError) -> InputError:
    remedy = "check its permissions" if isinstance(error, PermissionError) else "check the path"
    return InputError(file, None, f"cannot read it: {error.strerror or error}; {remedy}")


def line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def first_line_end(lines: Iterable[str]) -> str:
    return next(filter(None, map(line_end, lines)), "\n")


def excerpt(text: str) -> str:
    """Text from a file, made short and safe enough for a one-line message."""
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:40] + "…")


class StrayLines:
    """Titles and notes that belong to no document, reported in one warning for the file."""

    def __init__(self, file: str) -> None:
        self.count = 0
        self._file = file
        self._first = ""

    def add(self, number: int, line: str) -> None:
        self.count += 1
        self._first = self._first or f"{self._file}:{number}: ignored the stray line {excerpt(line)}"

    def warn(self) -> None:
        if self.count:
            logger.warning("%s%s", self._first, f" and {self.count - 1} more" if self.count > 1 else "")
