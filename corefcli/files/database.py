"""Rows that are kept for later, in a database that SQLite moves to a temporary file when it outgrows its cache."""

import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any

from corefcli.files.spool import no_temporary_space


@cache
def _share_temporary_folder() -> None:
    """Left to itself, SQLite looks in other places than Python does. The setting holds for the process."""
    with suppress(sqlite3.Error, OSError), closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("PRAGMA temp_store_directory = '{}'".format(tempfile.gettempdir().replace("'", "''")))


class Database:
    def __init__(self, schema: str) -> None:
        _share_temporary_folder()
        self._connection = sqlite3.connect("", check_same_thread=False)
        self._connection.executescript(schema)

    def insert(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        columns = self._connection.execute(f"SELECT * FROM {table} LIMIT 0").description
        self.run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)

    def run(self, statement: str, rows: Iterable[Sequence[Any]] = ((),)) -> None:
        """Once for each row of values."""
        with _reporting():
            self._connection.executemany(statement, rows)

    def query(self, statement: str) -> Iterator[tuple[Any, ...]]:
        with _reporting():
            for row in self._connection.execute(statement):  # noqa: UP028 (`yield from` would close a closed cursor)
                yield row

    def close(self) -> None:
        self._connection.close()


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise no_temporary_space(error) from None
