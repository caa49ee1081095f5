"""Writing documents to a file or standard output."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from corefcli.document import ANNOTATED_FORMATS, OUTPUT_FORMATS, Document, Format, Source
from corefcli.errors import CorefError, InputError
from corefcli.formats.chunks import Chunk, Gap, Namer
from corefcli.formats.conll2012 import writer as conll2012
from corefcli.formats.conll2012.syntax import Conll2012Source
from corefcli.formats.corefud import extras as corefud
from corefcli.formats.corefud.syntax import CorefudSource
from corefcli.formats.corefud.writer import CorefudWriter
from corefcli.formats.display.page import PageWriter
from corefcli.formats.display.terminal import TerminalWriter
from corefcli.formats.jsonlines import writer as jsonlines
from corefcli.formats.jsonlines.syntax import JsonlinesSource
from corefcli.formats.lines import BOM
from corefcli.formats.losses import Loss, Losses, describe
from corefcli.formats.output import PipeClosed, open_output
from corefcli.formats.recognition import format_for_output

logger = logging.getLogger(__name__)

_WRITE_CHARACTERS = 65_536

_Writer = conll2012.Conll2012Writer | CorefudWriter | jsonlines.JsonlinesWriter | PageWriter | TerminalWriter
_WRITERS: dict[Format, type[_Writer]] = {
    Format.CONLL2012: conll2012.Conll2012Writer,
    Format.COREFUD: CorefudWriter,
    Format.JSONLINES: jsonlines.JsonlinesWriter,
    Format.HTML: PageWriter,
    Format.TEXT: TerminalWriter,
}


def write_documents(
    documents: Iterable[Document | Chunk], path: Path | None, *, format: Format | None = None, strict: bool = False
) -> None:
    """Write whole documents to a file, whole or not at all, or to standard output (`None` or `-`).

    The format is `format`, or else that of the path's suffix, or else that of the first document's source, or else
    jsonlines. What it cannot hold is counted in one warning, or refused if `strict`.
    """
    with reporting_losses() as losses:
        write_file(_whole_chunks(documents), path, format or format_for_output(path), losses, strict)


@contextmanager
def reporting_losses() -> Iterator[Losses]:
    """A count for one run, which a closed pipe ends quietly."""
    losses = Losses()
    with suppress(PipeClosed):
        yield losses
        if losses.total():
            logger.warning("left out what the output format cannot hold: %s", describe(losses))


def write_file(
    items: Iterable[Chunk | Gap],
    path: Path | None,
    format: Format | None,
    losses: Losses,
    strict: bool,
    coloured: bool = False,
) -> None:
    """With no `format`, plain text is written as jsonlines, or if `coloured` for a terminal."""
    if format is Format.TEXT:
        raise CorefError(f"plain text cannot hold coreference; write one of {', '.join(OUTPUT_FORMATS)}")
    writer: _Writer | None = None
    namer = Namer()
    source: Source | None = None
    previous: Source | None = None
    tail, opening = "", False
    with open_output(path) as write:
        for item in items:
            pieces: Iterable[str] = ()
            if isinstance(item, Chunk):
                document = namer.named(item)
                source, opening = document.source, opening or item.first
                format = format or _format_like(source, coloured)
                writer = writer or _WRITERS[format](losses)
                if source and source.format != format and format in ANNOTATED_FORMATS:
                    _count_extras(item, losses)
                pieces = writer.render(item._replace(document=document))
            elif item.format == format:
                pieces = [item.text]
            elif item.format is Format.CONLL2012 and format is not Format.HTML:
                losses[Loss.COMMENT] += sum(line.startswith("#") for line in item.text.splitlines())
            if strict and losses.total():
                refusal = (
                    f"{format} cannot hold all of document {document.key!r}: {describe(losses)}; "
                    "choose another format, or leave out --strict"
                )
                raise InputError(source.file, source.line, refusal) if source else CorefError(refusal)
            for text in _batches(pieces):
                if opening and tail and not _follows(previous, source):
                    text = _separator(tail, format) + text.removeprefix(BOM)
                write(text)
                previous, tail, opening = source, (tail + text[-4:])[-4:], False


def _format_like(source: Source | None, coloured: bool) -> Format:
    return source.format if source and (coloured or source.format is not Format.TEXT) else Format.JSONLINES


def _whole_chunks(documents: Iterable[Document | Chunk]) -> Iterator[Chunk | Gap]:
    for document in documents:
        yield (chunk := document if isinstance(document, Chunk) else Chunk(document))
        if source := chunk.document.source:
            yield Gap(source.format, source.after)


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


def _count_extras(chunk: Chunk, losses: Losses) -> None:
    with_coreference = not chunk.document.reannotated
    match source := chunk.document.source:
        case Conll2012Source():
            conll2012.count_extras(source, losses)
        case CorefudSource():
            corefud.count_extras(source, losses, with_coreference)
        case JsonlinesSource() if chunk.first:
            jsonlines.count_extras(source, losses, with_coreference)


def _follows(previous: Source | None, source: Source | None) -> bool:
    return previous is not None and source is not None and previous.file == source.file and previous.line < source.line


def _separator(tail: str, format: Format | None) -> str:
    """What the end of one file lacks for another to follow it."""
    tail = tail.replace("\r\n", "\n").replace("\r", "\n")
    needed = 2 if format is Format.COREFUD else 1
    return "\n" * (needed - (len(tail) - len(tail.rstrip("\n"))))
