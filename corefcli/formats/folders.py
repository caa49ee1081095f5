"""Finding the coreference files in a tree of folders."""

import logging
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from corefcli.document import Format
from corefcli.errors import InputError
from corefcli.formats.lines import BOM, read_lines, unreadable
from corefcli.formats.recognition import format_of_content, format_of_name

logger = logging.getLogger(__name__)

# Manuals and programs quote the formats, and editors leave copies of the files that they change.
_NEVER_DATA = (".md", ".rst", ".html", ".tex", ".py", ".ipynb", ".pl", ".pm", ".sh", ".bak", ".orig", "~")


def find_files(folder: Path) -> list[Path]:
    """The files under `folder` whose name or content shows a coreference format, sorted."""
    try:
        return sorted(_walk(folder, visited=set()))
    except OSError as error:
        raise unreadable(str(error.filename or folder), error) from None


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            if not path.name.startswith((".", "__MACOSX")) and path.resolve() not in visited:
                yield from _walk(path, visited)
        elif path.name.startswith("."):
            if format_of_name(path):
                logger.warning("%s: passed over because it is hidden", path)
        elif format_of_name(path) or _holds_coreference(path):
            yield path


def _holds_coreference(path: Path) -> bool:
    if not path.is_file() or path.name.lower().endswith(_NEVER_DATA) or path.name.upper().startswith("README"):
        return False
    try:
        # Latin-1 decodes any bytes, so a file in an unexpected encoding is found here and reported when it is read.
        with closing(read_lines(path, "latin-1")) as lines:
            format, seen = format_of_content(lines)
    except InputError as error:
        if isinstance(error.__context__, PermissionError):
            logger.warning("%s: passed over because it cannot be read; check its permissions", path)
        return False
    if format is Format.JSONLINES:
        return '"sentences"' in seen[-1] and "".join(seen).lstrip(BOM).lstrip().startswith("{")
    return format is not None
