"""Writing documents to a file or standard output."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from corefcli.chunks import Chunk, Gap, Resolving, WriteOptions, Writer
from corefcli.document import Document, Format, Source
from corefcli.errors import CorefError, InputError
from corefcli.files.lines import BOM, STANDARD_STREAM
from corefcli.files.output import PipeClosed, open_output
from corefcli.formats.registry import ANNOTATED_FORMATS, FORMATS, OUTPUT_FORMATS
from corefcli.formats.replacing import Guard
from corefcli.formats.suffixes import format_for_output, is_table, is_tsv, stem_of
from corefcli.omissions import Omission, Omissions, describe
from corefcli.render.terminal import TerminalWriter

logger = logging.getLogger(__name__)

_WRITE_CHARACTERS = 65_536
_BY_DEFAULT = Resolving()


Target = Path | Callable[[str], None] | None


def write_documents(
    documents: Iterable[Document | Chunk],
    target: Target,
    *,
    format: str | None = None,
    strict: bool = False,
    guard: Guard | None = None,
) -> None:
    """Write whole documents to a file, whole or not at all, to standard output (`None` or `-`), or to a function.

    The format is `format`, or else that of the path's suffix, or else that of the first document's source, or else
    jsonlines. What it cannot hold is counted in one warning, or refused if `strict`.
    """
    format = format or format_for_output(None if callable(target) else target)
    with reporting_omissions() as omissions, writing(target, format, omissions, strict, guard=guard) as write:
        for document in documents:
            chunk = document if isinstance(document, Chunk) else Chunk(document)
            if guard:
                guard.see(chunk, bool(chunk.document.entities) or chunk.predicted is not None)
            write(chunk)
            if source := chunk.document.source:
                write(Gap(source.format, source.after))


@contextmanager
def reporting_omissions() -> Iterator[Omissions]:
    """A count for one run, which a closed pipe ends quietly."""
    omissions = Omissions()
    with suppress(PipeClosed):
        yield omissions
        if omissions.total():
            logger.warning("left out what the output format cannot hold: %s", describe(omissions))


@contextmanager
def writing(
    target: Target,
    format: str | None,
    omissions: Omissions,
    strict: bool,
    coloured: bool = False,
    guard: Guard | None = None,
    resolving: Resolving = _BY_DEFAULT,
) -> Iterator[Callable[[Chunk | Gap], None]]:
    """With no `format`, plain text is written as jsonlines, or if `coloured` for a terminal."""
    if format == Format.TEXT:
        raise CorefError(f"plain text cannot hold coreference; write one of {', '.join(OUTPUT_FORMATS)}")
    writer: Writer | None = None
    path = None if callable(target) else target
    options = WriteOptions(omissions, is_tsv(path), is_table(path), resolving)
    if path and path != STANDARD_STREAM:
        options = options._replace(beside=partial(_write_beside, path))
    namer, document, previous, tail, opening = Namer(), Document("", ()), None, "", False

    def take(item: Chunk | Gap) -> None:
        nonlocal format, writer, document, previous, tail, opening
        pieces: Iterable[str] = ()
        if isinstance(item, Chunk):
            document, opening = namer.named(item), opening or item.first
            format = format or _format_like(document.source, coloured)
            writer = writer or (FORMATS[format].writer or TerminalWriter)(options)
            if format in ANNOTATED_FORMATS:
                _count_extras(format, item, omissions)
            pieces = writer.render(item._replace(document=document))
        elif item.format == format or (item.fault and format in (None, Format.JSONLINES, Format.RESOLVED)):
            pieces = [item.text]
        elif item.format == Format.CONLL2012 and format in ANNOTATED_FORMATS:
            omissions[Omission.COMMENT] += sum(line.startswith("#") for line in item.text.splitlines())
        source = document.source
        if strict and omissions.total():
            remedy = "choose another format, or leave out --strict"
            refusal = f"{format} cannot hold all of document {document.key!r}: {describe(omissions)}; {remedy}"
            raise InputError(source.file, source.line, refusal) if source else CorefError(refusal)
        for text in _batches(pieces):
            if opening and tail and format in ANNOTATED_FORMATS and not _follows(previous, source):
                text = _separator(tail, format) + text.removeprefix(BOM)
            write(text)
            previous, tail, opening = source, (tail + text[-4:])[-4:], False

    def write(text: str) -> None:
        guarded.see_text(text)
        put(text)

    guarded = guard or Guard(None, format)
    with nullcontext(target) if callable(target) else open_output(path) as put:
        yield take
        for text in _batches(writer.finish() if writer else ()):
            write(text)
        guarded.end()


def _write_beside(path: Path, name: str, text: str) -> None:
    """A file with `path`'s stem must agree with it. One that serves the whole folder stays if it is there."""
    other = path.with_suffix(name) if name.startswith(".") else path.with_name(name)
    if other == path:
        raise CorefError(f"{path} is needed for the text; end the output's name in .ann")
    if other.exists():
        if not name.startswith(".") or other.read_bytes().removeprefix(BOM.encode()) == text.encode(errors="replace"):
            return
        raise CorefError(f"{other} exists and has another text; name another output, or remove it")
    with open_output(other) as write:
        write(text)


def _count_extras(format: str, chunk: Chunk, omissions: Omissions) -> None:
    source, fields = chunk.document.source, chunk.document.fields
    if source and source.format != format and (count := FORMATS[source.format].count_extras):
        stated = omissions[Omission.SPLIT_ANTECEDENT]
        count(chunk, omissions)
        if format == Format.JSONLINES:  # which holds them
            omissions[Omission.SPLIT_ANTECEDENT] = stated
    if chunk.first and fields and format != Format.JSONLINES:
        omissions[Omission.FIELD] += len(fields.others())


def _format_like(source: Source | None, coloured: bool) -> str:
    if source and source.format in ANNOTATED_FORMATS:
        return source.format
    return Format.TEXT if source and coloured else Format.JSONLINES


def _batches(pieces: Iterable[str]) -> Iterator[str]:
    batch: list[str] = []
    size = 0
    for piece in pieces:
        batch.append(piece)
        size += len(piece)
        if size >= _WRITE_CHARACTERS:
            yield "".join(batch)
            batch, size = [], 0
    if size:
        yield "".join(batch)


class Namer:
    """Names the documents that have no name after their file."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def named(self, chunk: Chunk) -> Document:
        document = chunk.document
        if document.name:
            return document
        stem = stem_of(Path(document.source.file)).strip("<>") if document.source else "document"
        self._counts[stem] += chunk.first
        return replace(document, name=stem if self._counts[stem] == 1 else f"{stem}-{self._counts[stem]}")


def _follows(previous: Source | None, source: Source | None) -> bool:
    return previous is not None and source is not None and previous.file == source.file and previous.line < source.line


def _separator(tail: str, format: str | None) -> str:
    """What the end of one file lacks for another to follow it."""
    tail = tail.replace("\r\n", "\n").replace("\r", "\n")
    needed = 2 if format == Format.COREFUD else 1
    return "\n" * (needed - (len(tail) - len(tail.rstrip("\n"))))
