"""Reading documents from a file, a folder or standard input."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from corefcli.chunks import Chunk, Gap, whole_documents
from corefcli.document import Document, Format
from corefcli.errors import InputError
from corefcli.files.lines import BOM, STANDARD_STREAM, check_encoding, display_name, read_fragments
from corefcli.formats.choosing import choose_format, is_epub
from corefcli.formats.folders import find_files, find_texts
from corefcli.formats.format import ReadOptions
from corefcli.formats.recognition import format_of_content, format_of_name, prose_format_of_name
from corefcli.formats.registry import ANNOTATED_FORMATS, FORMATS, PROSE_FORMATS

logger = logging.getLogger(__name__)

MAX_NESTING = 200


def read_documents(
    path: Path,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    may_be_text: bool = False,
    text_field: str | None = None,
    as_response: bool = False,
) -> Iterator[Document]:
    """The documents of a file, of a folder's coreference files, or of standard input (`-`), one at a time.

    Plain text is read only where `format` says so, or if it `may_be_text`.
    """
    check_encoding(encoding)
    with_texts = may_be_text or format in PROSE_FORMATS
    files = [path] if not is_folder(path) else inputs_in(path, format) if with_texts else files_in(path)
    for file in files:
        options = ReadOptions(text_field=text_field, as_response=as_response)
        yield from whole_documents(read_chunks(file, format, encoding, options, may_be_text))


def is_folder(path: Path) -> bool:
    # Path.is_dir raises on a name that is too long or out of reach; opening the path reports that better.
    return path != STANDARD_STREAM and os.path.isdir(path)  # noqa: PTH112


def files_in(folder: Path) -> list[Path]:
    files = find_files(folder)
    if not files:
        raise InputError(str(folder), None, "no CoNLL-2012, CorefUD or jsonlines file in this folder; check the path")
    return files


def inputs_in(folder: Path, format: str | None, wanted: Callable[[Path], bool] = lambda file: True) -> list[Path]:
    """A folder's coreference files or, if it has none, its plain texts."""
    files = [] if format in PROSE_FORMATS else list(filter(wanted, find_files(folder)))
    texts = list(filter(wanted, find_texts(folder))) if format not in ANNOTATED_FORMATS else []
    # The tables beside some books are more likely to be about them than to be records.
    chosen = [file for file in texts if format in (None, prose_format_of_name(file))]
    books = [file for file in chosen if prose_format_of_name(file) != Format.RECORDS]
    read = files or books or chosen
    if others := sorted(set(texts).difference(read)):
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        kind = "coreference files" if files else "other files"
        remedy = f"--from {prose_format_of_name(others[0])} reads those"
        logger.warning("passed over %s%s beside the %s; %s", others[0], more, kind, remedy)
    if not read:
        kinds: dict[str | None, str] = {None: "CoNLL-2012, CorefUD, jsonlines or .txt"}
        kind = (
            FORMATS[format].suffix if format in PROSE_FORMATS else kinds.get(format, "CoNLL-2012, CorefUD or jsonlines")
        )
        raise InputError(str(folder), None, f"no {kind} file to read in this folder; check the paths")
    return read


def read_chunks(
    path: Path, format: str | None, encoding: str, options: ReadOptions, may_be_text: bool = True
) -> Iterator[Chunk | Gap]:
    """One file."""
    file = display_name(path)
    binary = FORMATS[format or (Format.EPUB if may_be_text and is_epub(path) else Format.TEXT)].read_binary
    if binary:
        yield from binary(path, options)
        return
    with closing(read_fragments(path, encoding)) as fragments:
        seen: list[str] = []
        if format not in PROSE_FORMATS:
            recognised, seen = format_of_content(fragments)
            if format is None and may_be_text:
                format = choose_format(path, recognised, seen, fragments, options.text_field)
            format = format or recognised or format_of_name(path)
            if format != Format.TEXT and not any(line.removeprefix(BOM).strip() for line in seen):
                return
        if format is None:
            raise InputError(
                file,
                None,
                "not CoNLL-2012 (no '#begin document'), CorefUD (no 10-column lines) or jsonlines (no JSON object); "
                "name the format with --from to see the first fault",
            )
        read = FORMATS[format].read
        assert read is not None
        items = read(chain(seen, fragments), file, options)
        for item in _warning_of_quoting(items, file) if format in (Format.CONLL2012, Format.COREFUD) else items:
            if isinstance(item, Chunk):
                _check_nesting(item.document, file)
            yield item


def _check_nesting(document: Document, file: str) -> None:
    """The words of all mentions together would otherwise grow with the square of the file."""
    spans = [mention.span for entity in document.entities for mention in entity.mentions]
    starts, ends = sorted(start for start, _ in spans), sorted(end for _, end in spans)
    if any(start < end for start, end in zip(starts[MAX_NESTING:], ends, strict=False)):
        message = f"more than {MAX_NESTING} mentions share one word; check the annotation of this document"
        raise InputError(file, document.source.line if document.source else None, message)


def _warning_of_quoting(items: Iterator[Chunk | Gap], file: str) -> Iterator[Chunk | Gap]:
    """A spreadsheet saves the word " as four of them, and leaves the columns readable."""
    warned = False
    for item in items:
        if not warned and isinstance(item, Chunk) and any('"' * 4 in s.words for s in item.document.sentences):
            warned = True
            logger.warning(
                "%s: a word is %s, as if a spreadsheet had quoted it; save it without quoting", file, '"' * 4
            )
        yield item
