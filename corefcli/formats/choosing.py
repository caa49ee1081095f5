"""Which format an input is read as, where it may be prose or records as well as coreference."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from corefcli.document import Format
from corefcli.files.lines import BOM, display_name, rest_of_line
from corefcli.formats.prose.checks import check_prose
from corefcli.formats.prose.records import TEXT_FIELD, looks_like_a_table
from corefcli.formats.recognition import TITLE_LINES, format_of_name, prose_format_of_name

_WORDS = re.compile(r'"sentences"\s*:\s*\[\s*[\[\]]')
_TEXT = re.compile(rf'"{TEXT_FIELD}"\s*:', re.IGNORECASE)
_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)


def is_epub(path: Path) -> bool:
    if prose_format_of_name(path) == Format.EPUB or not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113
        return prose_format_of_name(path) == Format.EPUB
    with path.open("rb") as stream:
        return b"mimetypeapplication/epub+zip" in stream.read(64)


def choose_format(
    path: Path, recognised: str | None, seen: list[str], following: Iterator[str], text_field: str | None
) -> str:
    """`recognised` is the coreference format that the `seen` lines show. What more is read is added to them."""
    if text_field is not None:
        return Format.RECORDS
    named = prose_format_of_name(path)
    if recognised == Format.JSONLINES and seen[-1].lstrip(BOM).lstrip().startswith("{") and not _WORDS.search(seen[-1]):
        seen[-1] = "".join(rest_of_line(seen[-1], following))
        if _TEXT.search(seen[-1]) and not _WORDS.search(seen[-1]):
            return Format.RECORDS
    # A manual may quote a coreference file.
    is_quoted = named not in (None, Format.TEXT) and sum(bool(line.strip()) for line in seen) > TITLE_LINES + 1
    if format := (None if is_quoted else recognised) or format_of_name(path):
        return format
    if named not in (None, Format.TEXT):
        return named
    if _PAGE.match("".join(seen[:5]).removeprefix(BOM)):
        return Format.HTML
    if looks_like_a_table(seen):
        return Format.RECORDS
    check_prose(seen, display_name(path))
    return Format.TEXT
