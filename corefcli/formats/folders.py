"""Finding the files to read in a tree of folders."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from corefcli.document import Format
from corefcli.errors import InputError
from corefcli.files.lines import STANDARD_STREAM, unreadable
from corefcli.formats.identity import identify
from corefcli.formats.registry import ANNOTATED_FORMATS, FORMATS, PROSE_FORMATS
from corefcli.formats.suffixes import format_of_name

logger = logging.getLogger(__name__)

# Manuals and programs quote the formats, and editors leave copies of the files that they change.
_NEVER_DATA = re.compile(r"README.*|.*(\.(md|rst|html|tex|py|ipynb|pl|pm|sh|bak|orig)|~)", re.IGNORECASE)
_NEVER_TEXTS = re.compile(r"(?i:README|LICEN[SC]E|COPYING)(-[A-Z\d.]+)?(\.\w+)*")
_NAMED = 5


def is_folder(path: Path) -> bool:
    # Path.is_dir raises on a name that is too long or out of reach; opening the path reports that better.
    return path != STANDARD_STREAM and os.path.isdir(path)  # noqa: PTH112


def find_files(folder: Path) -> list[Path]:
    """Those whose name or content shows a coreference format, or else those of text with its mentions; sorted."""
    files, texts, _ = _search(folder)
    return files or [file for file in texts if identify(file).is_marked]


def is_brat_text(path: Path) -> bool:
    return path.suffix == ".txt" and os.path.isfile(path.with_suffix(".ann"))  # noqa: PTH113


def files_in(folder: Path) -> list[Path]:
    if not (files := find_files(folder)):
        raise InputError(str(folder), None, "no CoNLL-2012, CorefUD or jsonlines file in this folder; check the path")
    return files


def inputs_in(source: Path, format: str | None, wanted: Callable[[Path], bool] = lambda file: True) -> list[Path]:
    """A file itself; or a folder's coreference files or, if it has none, its texts."""
    if not is_folder(source):
        return [source]
    files, texts, unknown = (list(filter(wanted, found)) for found in _search(source))
    files, texts = [] if format in PROSE_FORMATS else files, [] if format in ANNOTATED_FORMATS else texts
    texts = [file for file in texts if (file.suffix != ".ann" if format == Format.TEXT else not is_brat_text(file))]
    # The tables beside some books are more likely to be about them than to be records.
    chosen = [file for file in texts if format in (None, format_of_name(file)) or format == identify(file).format]
    read = files or [file for file in chosen if format_of_name(file) != Format.RECORDS] or chosen
    if others := sorted(set(texts).difference(read)):
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        kind, remedy = "coreference" if files else "other", f"--from {identify(others[0]).format} reads those"
        logger.warning("passed over %s%s beside the %s files; %s", others[0], more, kind, remedy)
    if read and unknown and not files:
        names = ", ".join(str(file.relative_to(source)) for file in unknown[:_NAMED]) + ", …" * (len(unknown) > _NAMED)
        logger.warning(
            "%s: passed over %d of no known kind (%s); end a text's name in .txt", source, len(unknown), names
        )
    if not read:
        kind = FORMATS[format].suffix if format else "CoNLL-2012, CorefUD, jsonlines or .txt"
        raise InputError(str(source), None, f"no {kind} file to read in this folder; check the paths")
    return read


def _search(folder: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """The coreference files, those that are named as prose or records are, and those of no known kind."""
    files, texts, unknown = [], [], []
    try:
        paths = sorted(_walk(folder, visited=set()))
    except OSError as error:
        raise unreadable(str(error.filename or folder), error) from None
    for path in paths:
        named = format_of_name(path)
        if path.name.startswith("."):
            if named in ANNOTATED_FORMATS:
                logger.warning("%s: passed over because it is hidden", path)
        elif named in ANNOTATED_FORMATS or (
            (found := identify(path)).holds_coreference and not _NEVER_DATA.fullmatch(path.name)
        ):
            files.append(path)
        elif path.name == "annotation.conf" or (named == Format.BRAT and not path.with_suffix(".txt").is_file()):
            unknown += [path] * (named == Format.BRAT)
        elif (named or found.is_marked) and not found.is_own_page and not _NEVER_TEXTS.fullmatch(path.name):
            texts.append(path)
        elif path.is_file() and not os.access(path, os.R_OK):
            logger.warning("%s: passed over because it cannot be read; check its permissions", path)
        elif not named and not _NEVER_TEXTS.fullmatch(path.name):
            unknown.append(path)
    return files, texts, unknown


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if not path.is_dir():
            yield path
        elif not path.name.startswith((".", "__MACOSX")) and path.resolve() not in visited:
            yield from _walk(path, visited)
