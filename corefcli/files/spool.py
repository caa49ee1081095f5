"""Text that is kept for later, in a temporary file once it is long."""

import tempfile
import weakref
from collections.abc import Iterator

from corefcli.errors import CorefError

MEMORY_CHARACTERS = 100_000

_PIECE_CHARACTERS = 65_536
_ENCODING, _WIDTH = "utf-32-le", 4  # a fixed width lets any character be found by its position


class Spool:
    def __init__(self, in_memory: bool = False) -> None:
        self._stream = tempfile.SpooledTemporaryFile(0 if in_memory else MEMORY_CHARACTERS * _WIDTH)  # noqa: SIM115
        weakref.finalize(self, self._stream.close)
        self.size = 0

    def write(self, text: str) -> tuple[int, int]:
        """Add to the end. Gives the positions that `read` takes."""
        start, self.size = self.size, self.size + len(text)
        try:
            self._stream.seek(start * _WIDTH)
            self._stream.write(text.encode(_ENCODING, "surrogatepass"))
            self._stream.flush()
        except OSError as error:
            raise no_temporary_space(error.strerror or error) from None
        return start, self.size

    def read(self, start: int, end: int) -> str:
        self._stream.seek(start * _WIDTH)
        return self._stream.read((end - start) * _WIDTH).decode(_ENCODING, "surrogatepass")

    def pieces(self, start: int = 0, end: int | None = None) -> Iterator[str]:
        end = self.size if end is None else end
        for position in range(start, end, _PIECE_CHARACTERS):
            yield self.read(position, min(position + _PIECE_CHARACTERS, end))


def no_temporary_space(cause: object) -> CorefError:
    return CorefError(f"cannot write a temporary file: {cause}; free some space, or set TMPDIR to another folder")
