"""Reading documents from a file, a folder or standard input."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from corefcli.document import Document, Format
from corefcli.errors import InputError
from corefcli.formats.conll2012.reader import read_conll2012
from corefcli.formats.corefud.reader import read_corefud
from corefcli.formats.folders import find_files
from corefcli.formats.jsonlines.reader import read_jsonlines
from corefcli.formats.lines import BOM, STANDARD_STREAM, check_encoding, display_name, read_lines
from corefcli.formats.recognition import format_of_content, format_of_name

logger = logging.getLogger(__name__)

_READERS = {Format.CONLL2012: read_conll2012, Format.COREFUD: read_corefud, Format.JSONLINES: read_jsonlines}


def read_documents(path: Path, *, format: Format | None = None, encoding: str = "utf-8") -> Iterator[Document]:
    """The documents of a file, of a folder's coreference files, or of standard input (`-`), one at a time."""
    check_encoding(encoding)
    for file in files_in(path) if is_folder(path) else [path]:
        yield from _read_file(file, format, encoding)


def is_folder(path: Path) -> bool:
    # Path.is_dir raises on a name that is too long or out of reach; opening the path reports that better.
    return path != STANDARD_STREAM and os.path.isdir(path)  # noqa: PTH112


def files_in(folder: Path) -> list[Path]:
    files = find_files(folder)
    if not files:
        raise InputError(str(folder), None, "no CoNLL-2012, CorefUD or jsonlines file in this folder; check the path")
    return files


def _read_file(path: Path, format: Format | None, encoding: str) -> Iterator[Document]:
    file = display_name(path)
    with closing(read_lines(path, encoding)) as lines:
        recognised, seen = format_of_content(lines)
        if not any(line.removeprefix(BOM).strip() for line in seen):
            return
        format = format or recognised or format_of_name(path)
        if format is None:
            raise InputError(
                file,
                None,
                "not CoNLL-2012 (no '#begin document'), CorefUD (no 10-column lines) or jsonlines (no JSON object); "
                "name the format with --from to see the first fault",
            )
        documents = _READERS[format](chain(seen, lines), file)
        yield from documents if format is Format.JSONLINES else _warning_of_quoting(documents, file)


def _warning_of_quoting(documents: Iterator[Document], file: str) -> Iterator[Document]:
    """A spreadsheet saves the word " as four of them, and leaves the columns readable."""
    warned = False
    for document in documents:
        if not warned and any('"' * 4 in sentence.words for sentence in document.sentences):
            warned = True
            logger.warning(
                "%s: a word is %s, as if a spreadsheet had quoted it; save it without quoting", file, '"' * 4
            )
        yield document
