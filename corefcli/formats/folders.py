"""Finding the coreference files, or the plain texts, in a tree of folders."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from corefcli.document import Format
from corefcli.errors import InputError
from corefcli.files.lines import BOM, read_fragments, rest_of_line, unreadable
from corefcli.formats.recognition import format_of_content, format_of_name, has_text_suffix
from corefcli.formats.registry import PROSE_FORMATS
from corefcli.render.html import is_own_page

logger = logging.getLogger(__name__)

# Manuals and programs quote the formats, and editors leave copies of the files that they change.
_NEVER_DATA = (".md", ".rst", ".html", ".tex", ".py", ".ipynb", ".pl", ".pm", ".sh", ".bak", ".orig", "~")
# A file in an unexpected encoding is found with this one, and reported when it is read.
_ANY_BYTES = "latin-1"
_NEVER_TEXTS = re.compile(r"(README|LICEN[SC]E|COPYING)([-_.][-\w.]*)?", re.IGNORECASE)
_PAGE_OPENING_LINES = 1000


def find_files(folder: Path) -> list[Path]:
    """The files under `folder` whose name or content shows a coreference format, sorted."""
    return _find(folder, _is_coreference_file)


def find_texts(folder: Path) -> list[Path]:
    """The files under `folder` that are named as prose or records are, and hold no coreference format, sorted."""

    def is_text(path: Path) -> bool:
        is_hidden = path.name.startswith(".") or _NEVER_TEXTS.fullmatch(path.name)
        if not has_text_suffix(path) or is_hidden or not holds_plain_text(path, None):
            return False
        return not (path.is_file() and holds_own_page(path))

    return _find(folder, is_text)


def holds_own_page(path: Path) -> bool:
    try:
        with closing(read_fragments(path, _ANY_BYTES)) as fragments:
            return is_own_page("".join(islice(fragments, _PAGE_OPENING_LINES)))
    except InputError:
        return False


def holds_plain_text(path: Path, format: str | None) -> bool:
    """Whether the file will be read as prose or records. A pipe cannot be looked into, so its name decides."""
    if format or format_of_name(path):
        return format in PROSE_FORMATS
    if not os.path.isfile(path):  # noqa: PTH113
        return has_text_suffix(path)
    try:
        with closing(read_fragments(path, _ANY_BYTES)) as fragments:
            return format_of_content(fragments)[0] is None or path.name.lower().endswith(_NEVER_DATA)
    except InputError:
        return has_text_suffix(path)


def _find(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    try:
        return sorted(filter(wanted, _walk(folder, visited=set())))
    except OSError as error:
        raise unreadable(str(error.filename or folder), error) from None


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if not path.is_dir():
            yield path
        elif not path.name.startswith((".", "__MACOSX")) and path.resolve() not in visited:
            yield from _walk(path, visited)


def _is_coreference_file(path: Path) -> bool:
    if not path.name.startswith("."):
        return bool(format_of_name(path)) or _holds_coreference(path)
    if format_of_name(path):
        logger.warning("%s: passed over because it is hidden", path)
    return False


def _holds_coreference(path: Path) -> bool:
    if not path.is_file() or path.name.lower().endswith(_NEVER_DATA) or path.name.upper().startswith("README"):
        return False
    if not os.access(path, os.R_OK):
        logger.warning("%s: passed over because it cannot be read; check its permissions", path)
    return format_held(path) is not None


def format_held(path: Path, title_lines: int | None = None) -> str | None:
    """The coreference format of the file's content, if no more than `title_lines` other than comments precede it."""
    try:
        with closing(read_fragments(path, _ANY_BYTES)) as fragments:
            format, seen = format_of_content(fragments)
            titles = [line for line in seen[:-1] if line.lstrip(BOM).strip()[:1] not in ("", "#")]
            if title_lines is not None and len(titles) > title_lines:
                return None
            if format != Format.JSONLINES:
                return format
            is_record = not titles and seen[-1].lstrip(BOM).lstrip().startswith("{")
            has_words = any('"sentences"' in part for part in rest_of_line(seen[-1], fragments))
            return format if is_record and has_words else None
    except InputError:
        return None
