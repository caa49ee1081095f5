"""Writing documents to a file or standard output."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from corefcli.document import Document, Format, Source
from corefcli.errors import CorefError
from corefcli.formats.conll2012 import writer as conll2012
from corefcli.formats.conll2012.syntax import Conll2012Source
from corefcli.formats.corefud import extras as corefud
from corefcli.formats.corefud.syntax import CorefudSource
from corefcli.formats.corefud.writer import CorefudWriter
from corefcli.formats.jsonlines import writer as jsonlines
from corefcli.formats.jsonlines.syntax import JsonlinesSource
from corefcli.formats.lines import BOM
from corefcli.formats.losses import Losses, describe
from corefcli.formats.output import PipeClosed, open_output
from corefcli.formats.recognition import format_for_output, stem_of

logger = logging.getLogger(__name__)

_Writer = conll2012.Conll2012Writer | CorefudWriter | jsonlines.JsonlinesWriter
_WRITERS: dict[Format, type[_Writer]] = {
    Format.CONLL2012: conll2012.Conll2012Writer,
    Format.COREFUD: CorefudWriter,
    Format.JSONLINES: jsonlines.JsonlinesWriter,
}


def write_documents(
    documents: Iterable[Document], path: Path | None, *, format: Format | None = None, strict: bool = False
) -> None:
    """Write to a file, whole or not at all, or to standard output (`None` or `-`).

    The format is `format`, or else that of the path's suffix, or else that of the first document's source, or else
    jsonlines. What it cannot hold is counted in one warning, or refused if `strict`.
    """
    with reporting_losses() as losses:
        write_file(documents, path, format or format_for_output(path), losses, strict)


@contextmanager
def reporting_losses() -> Iterator[Losses]:
    """A count for one run, which a closed pipe ends quietly."""
    losses = Losses()
    with suppress(PipeClosed):
        yield losses
        if losses.total():
            logger.warning("left out what the output format cannot hold: %s", describe(losses))


def write_file(
    documents: Iterable[Document], path: Path | None, format: Format | None, losses: Losses, strict: bool
) -> None:
    writer: _Writer | None = None
    previous: Source | None = None
    tail = ""
    unnamed: Counter[str] = Counter()
    with open_output(path) as write:
        for document in documents:
            source = document.source
            format = format or (source.format if source else Format.JSONLINES)
            writer = writer or _WRITERS[format](losses)
            if not document.name:
                document = replace(document, name=_invented_name(source, unnamed))
            if source and source.format != format:
                _count_extras(document, losses)
            text = writer.render(document)
            if strict and losses.total():
                place = f"{source.file}:{source.line}: " if source else ""
                raise CorefError(
                    f"{place}{format} cannot hold all of document {document.key!r}: {describe(losses)}; "
                    "choose another format, or leave out --strict"
                )
            if text:
                if tail and not _follows(previous, source):
                    text = _separator(tail, format) + text.removeprefix(BOM)
                write(text)
                previous, tail = source, text[-4:]


def _invented_name(source: Source | None, counts: Counter[str]) -> str:
    stem = stem_of(Path(source.file)).strip("<>") if source else "document"
    counts[stem] += 1
    return stem if counts[stem] == 1 else f"{stem}-{counts[stem]}"


def _count_extras(document: Document, losses: Losses) -> None:
    match source := document.source:
        case Conll2012Source():
            conll2012.count_extras(source, losses)
        case CorefudSource():
            corefud.count_extras(source, losses, with_coreference=not document.reannotated)
        case JsonlinesSource():
            jsonlines.count_extras(source, losses)


def _follows(previous: Source | None, source: Source | None) -> bool:
    return previous is not None and source is not None and previous.file == source.file and previous.line < source.line


def _separator(tail: str, format: Format) -> str:
    """What the end of one file lacks for another to follow it."""
    tail = tail.replace("\r\n", "\n").replace("\r", "\n")
    needed = 2 if format is Format.COREFUD else 1
    return "\n" * (needed - (len(tail) - len(tail.rstrip("\n"))))
