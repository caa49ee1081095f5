"""The rule that nothing is overwritten unless it can be made again."""

import hashlib
import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Format
from corefcli.errors import CorefError, InputError
from corefcli.files.lines import BOM, STANDARD_STREAM, read_fragments, whole_lines
from corefcli.files.output import is_stream
from corefcli.formats.annotated.jsonlines.syntax import JsonlinesSource, is_result
from corefcli.formats.format import ReadOptions
from corefcli.formats.identity import identify
from corefcli.formats.reading import read_chunks
from corefcli.formats.registry import ANNOTATED_FORMATS
from corefcli.provenance import parse_provenance
from corefcli.render.tables import TABLES

_CHUNK_WORDS = 1000


class Guard:
    """Lets a file be replaced that is empty, says that corefcli made it, or has what is about to be written.

    That is the same documents in a coreference format, and the same text in any other. So a guard sees the new
    documents as they are read, and the new text as it is written, and refuses as soon as it can tell.
    """

    def __init__(self, path: Path | None, format: str | None, remedy: str = "add --overwrite") -> None:
        """With no `path`, it allows everything."""
        self._path, self._format, self._remedy = path, format, remedy
        self._holds: str | None = None  # a coreference format, or "" for any other; None if it may go in any case
        self._old: Iterator[Any] | None = None
        self._rest, self._digest = "", hashlib.sha256()
        if path is None or path == STANDARD_STREAM or is_stream(path) or not path.is_file():
            return
        found = identify(path)
        if found.is_blank or found.is_own_page:
            return
        if found.holds_coreference and not found.is_titled:
            if not _is_own(path):
                self._holds = found.format
                self._require(format in (None, found.format), "holds annotation that corefcli did not make")
        else:
            self._holds, opening = "", "".join(found.opening[:1]).removeprefix(BOM)
            heading = "[,\t]".join(TABLES[format].columns) if format in TABLES else ""
            could_be = format not in (None, *ANNOTATED_FORMATS, Format.HTML) and re.match(heading, opening)
            self._require(bool(could_be), "is no coreference file")

    def see(self, chunk: Chunk, is_annotated: bool = True) -> None:
        if not self._holds:
            return
        source = chunk.document.source
        self._require((self._format or (source and source.format)) == self._holds, "holds annotation of another kind")
        self._require(is_annotated or not self._has_annotation, "holds annotation, which the input does not")
        self._digest.update(_letters(chunk))
        if chunk.last:
            self._old = self._old or self._old_digests()
            self._require(next(self._old, None) in (None, self._digest.digest()), "holds other documents")
            self._digest = hashlib.sha256()

    def see_all(self, chunks: Iterable[Chunk]) -> None:
        for chunk in chunks if self._holds else ():
            self.see(chunk)

    def see_text(self, text: str) -> None:
        if self._holds == "" and self._path:
            self._old = self._old or read_fragments(self._path, "utf-8", errors="replace")
            parts, size = [self._rest], len(self._rest)
            while size < len(text) and (more := next(self._old, "")):
                parts.append(more)
                size += len(more)
            self._require((old := "".join(parts)).startswith(text), "differs from the new result")
            self._rest = old[len(text) :]

    def end(self) -> None:
        if self._holds is not None:
            has_more = self._old is None or bool(self._rest) or next(self._old, None) is not None
            self._require(not has_more, "holds more than the new result")

    def _require(self, condition: bool, cause: str) -> None:
        if not condition:
            raise CorefError(f"{self._path} exists and {cause}, so it is not replaced; name another, or {self._remedy}")

    def _old_chunks(self, size: int | None) -> Iterator[Chunk]:
        assert self._path
        try:
            items = read_chunks(self._path, ReadOptions(self._holds, may_be_text=False, size=size))
            yield from (item for item in items if isinstance(item, Chunk))
        except InputError:
            self._require(False, "cannot be read")

    @cached_property
    def _has_annotation(self) -> bool:
        return any(chunk.document.entities for chunk in self._old_chunks(None))

    def _old_digests(self) -> Iterator[bytes]:
        for chunk in self._old_chunks(_CHUNK_WORDS):
            if chunk.first:
                digest = hashlib.sha256()
            digest.update(_letters(chunk))
            if chunk.last:
                yield digest.digest()


def _letters(chunk: Chunk) -> bytes:
    """What stays the same in every format, however the words are cut and escaped."""
    words = (w for own in chunk.document.sentences for n, w in enumerate(own.words) if n not in own.empty_nodes)
    return re.sub(r"[^a-zA-Z0-9\u0400-\uffff]", "", unicodedata.normalize("NFKD", "".join(words))).encode(
        errors="replace"
    )


def _first_chunk(path: Path) -> Chunk | None:
    with suppress(InputError), closing(read_chunks(path, ReadOptions(may_be_text=False, size=1))) as items:
        return next((item for item in items if isinstance(item, Chunk)), None)
    return None


def _is_own(path: Path) -> bool:
    if (chunk := _first_chunk(path)) is None:
        return False
    source = chunk.document.source
    return bool(chunk.document.provenance) or (isinstance(source, JsonlinesSource) and is_result(source.record))


def stated_provenance(path: Path) -> dict[str, Any] | None:
    """That of the file's first document."""
    found = identify(path)
    if found.is_own_page:
        stated = (re.search(r'<p data-made="([^"]*)"', each) for each in whole_lines(read_fragments(path, "utf-8")))
        return next((parse_provenance(html.unescape(each[1])) for each in stated if each), None)
    chunk = _first_chunk(path) if found.holds_coreference else None
    return dict(chunk.document.provenance) if chunk and chunk.document.provenance else None
