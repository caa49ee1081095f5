"""One JSON object that may hold a whole novel, decoded an array item at a time.

ijson gives neither the place of a fault nor the text of a value, which is copied as it stands. It also refuses the
`NaN` that Python writes, and turns a lone surrogate into `?`.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from corefcli.files.spool import Spool

READ_CHARACTERS = 32_768

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_REMEDY = "each line must be one whole JSON object"


class BadRecord(Exception):
    pass


class Record:
    """Checks all of the syntax, and keeps only where each value is."""

    def __init__(self, text: Spool) -> None:
        self.text = text
        self.places: dict[str, tuple[int, int]] = {}
        cursor = _Cursor(text, 0)
        if cursor.peek() != "{":
            cursor.value()
            cursor.expect_end()
            raise BadRecord(f"this is JSON but not an object; {_REMEDY}")
        for _ in cursor.members("}"):
            if cursor.peek() != '"':
                raise _broken(cursor.position, "Expecting property name enclosed in double quotes")
            key = cursor.value()
            cursor.expect(":")
            cursor.peek()
            start = cursor.position
            cursor.skip_value()
            self.places[key] = start, cursor.position
        cursor.expect_end()

    def get(self, key: str, default: Any = None) -> Any:
        return self._at(key).value() if key in self.places else default

    def is_array(self, key: str) -> bool:
        return key in self.places and self.text.read(self.places[key][0], self.places[key][0] + 1) == "["

    def items(self, key: str) -> Iterator[Any]:
        """The items of an array, or none if the key has no array."""
        if self.is_array(key):
            cursor = self._at(key)
            for _ in cursor.members("]"):
                yield cursor.value()

    def _at(self, key: str) -> "_Cursor":
        return _Cursor(self.text, self.places[key][0])


class _Cursor:
    def __init__(self, text: Spool, position: int) -> None:
        self._text = text
        self._buffer, self._offset, self._index = "", position, 0

    @property
    def position(self) -> int:
        return self._offset + self._index

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._index):
                self._index = space.end()
            if self._index < len(self._buffer) or not self._read_more():
                return self._buffer[self._index : self._index + 1]

    def expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise _broken(self.position, f"Expecting {mark!r} delimiter")
        self._index += 1

    def expect_end(self) -> None:
        if self.peek():
            raise _broken(self.position, "Extra data")

    def members(self, closing: str) -> Iterator[None]:
        """Enter an array or object, and stop before each member for the caller to read it."""
        self.peek()
        self._index += 1
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self.expect(",")
                yield
        self._index += 1

    def skip_value(self) -> None:
        for _ in self.members("]") if self.peek() == "[" else [None]:
            self.value()

    def value(self) -> Any:
        self.peek()
        try:
            value, end = self._decode()
        except json.JSONDecodeError as error:
            raise _broken(self._offset + error.pos, error.msg) from None
        except (ValueError, RecursionError):
            raise BadRecord("the JSON is nested too deeply or has a number too long; check the file") from None
        self._index = end
        return value

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._index)
            except json.JSONDecodeError:
                if not self._read_more():
                    raise
            else:
                # A number that is cut off after `1e+` decodes too.
                if end + len("e+") < len(self._buffer) or not self._read_more():
                    return value, end

    def _read_more(self) -> bool:
        """Doubles what is unread, so that a long value is decoded again only a few times."""
        start = self._offset + len(self._buffer)
        more = self._text.read(start, start + max(READ_CHARACTERS, start - self.position))
        if more:
            self._buffer, self._offset, self._index = self._buffer[self._index :] + more, self.position, 0
        return bool(more)


def _broken(position: int, cause: str) -> BadRecord:
    return BadRecord(f"broken JSON at column {position + 1} ({cause}); {_REMEDY}")
