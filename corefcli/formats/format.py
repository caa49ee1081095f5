"""What the rest of the package needs to know of a format."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from corefcli.chunks import Chunk, Gap, WriteOptions, Writer
from corefcli.language import Language
from corefcli.language.identification import Identifier, language_named
from corefcli.omissions import Omissions

TEXT_FIELD, OFFSETS = "text", "char_clusters"  # the keys of a record's text, and of its mentions


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # None leaves it to `identify`
    encoding: str = "utf-8"
    may_be_text: bool = True  # whether it may find prose or records
    # A chunk ends with the first sentence that brings it to this many words, and has no entities.
    # With None, each chunk is a whole document, with its entities.
    size: int | None = None
    identify: Callable[[str], Language] = field(default_factory=Identifier)  # from the start of each text
    anew: bool = False  # whether `identify` is asked even where the file states its language
    abbreviations: tuple[str, ...] = ()  # more words after which a full stop ends no sentence
    serves: bool = False  # whether a faulty record on standard input gets an answer, and the rest go on
    text_field: str | None = None  # of records
    as_response: bool = False  # whether a file that has both a key's entities and predicted ones gives the latter

    def in_language(self, code: str | None) -> Self:
        language = language_named(code)
        return replace(self, identify=lambda _: language, anew=True) if language else self


@dataclass(frozen=True)
class FileFormat:
    name: str  # as --from and --to take it
    suffix: str  # of the files that are written
    suffixes: str = ""  # a pattern for all that mark a file as this format; by default, `suffix`
    first_line: re.Pattern[str] | None = None  # a line that shows a coreference format
    read: Callable[[Iterable[str], str, ReadOptions], Iterator[Chunk | Gap]] | None = None  # of lines, and their file
    read_binary: Callable[[Path, ReadOptions], Iterator[Chunk]] | None = None
    writer: Callable[[WriteOptions], Writer] | None = None
    count_extras: Callable[[Chunk, Omissions], None] | None = None  # what a file has beyond its documents

    def is_named_by(self, file_name: str) -> bool:
        return bool(re.search(rf"({self.suffixes or re.escape(self.suffix)})(\.gz)?$", file_name, re.IGNORECASE))
