"""What a file is. Reading, the search of folders and the guard against overwriting all go by this one answer."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from corefcli.document import Format
from corefcli.errors import InputError
from corefcli.files.lines import BOM, STANDARD_STREAM, read_fragments, rest_of_line
from corefcli.formats.format import OFFSETS, TEXT_FIELD
from corefcli.formats.registry import ANNOTATED_FORMATS, FORMATS, MARKED_FORMATS
from corefcli.formats.suffixes import format_of_name
from corefcli.render.html import is_own_page

_TITLE_LINES = 3  # that may stand above a coreference file's first document
_MAX_LEADING_LINES, _MAX_LEADING_CHARACTERS = 1000, 250_000
# Further down, an object with other keys is more likely an example in a text.
_OPENING_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"([^"]*"\s*:|\w*$)')
_WORDS = re.compile(r'"sentences"\s*:\s*\[\s*[\[\]]')
_TEXT = re.compile(rf'"{TEXT_FIELD}"\s*:', re.IGNORECASE)
_SIGNATURES = {rb"PK.*mimetypeapplication/epub\+zip": Format.EPUB, rb"%PDF-": Format.PDF}
_WHOLE_JSON = re.compile(r"\s*(\[\s*\{|\{[ \t\r]*\n)")
_MOST_JSON_FRAGMENTS = 2000
_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)


class Identity(NamedTuple):
    format: str  # which it is read as
    holds_coreference: bool = False  # by its content, and not only by its name or by looking like JSON
    is_titled: bool = False  # whether more than a few lines of something else come first
    is_blank: bool = False
    is_own_page: bool = False
    opening: tuple[str, ...] = ()  # the fragments that were taken to find this out

    @property
    def is_marked(self) -> bool:
        """Whether it is running text that comes with mentions."""
        has_offsets = self.format == Format.RECORDS and any(f'"{OFFSETS}"' in each for each in self.opening)
        return has_offsets or self.format in MARKED_FORMATS


def identify(path: Path, fragments: Iterator[str] | None = None) -> Identity:
    """Without its `fragments` the file is opened, unless that would use up a pipe. What cannot be read has its name."""
    named = format_of_name(path)
    if fragments is None:
        with suppress(InputError, OSError):
            if path != STANDARD_STREAM and os.path.isfile(path):  # noqa: PTH113
                with path.open("rb") as stream:
                    head = stream.read(64)
                binary = next((format for mark, format in _SIGNATURES.items() if re.match(mark, head, re.DOTALL)), None)
                if binary or (named and FORMATS[named].read_binary):
                    return Identity(binary or named or "")
                with closing(read_fragments(path, "latin-1")) as any_bytes:  # a wrong encoding is told on reading
                    return identify(path, any_bytes)
        return Identity(named or Format.TEXT)
    shown, seen = _first_telling_line(fragments)
    above = [line for line in (line.lstrip(BOM).strip() for line in seen[:-1]) if line]
    is_titled, is_sure = sum(line[0] != "#" for line in above) > _TITLE_LINES, shown is not None
    if shown == Format.JSONLINES:
        is_sure = seen[-1].lstrip(BOM).lstrip().startswith("{")
        if is_sure and not _WORDS.search(seen[-1]):
            seen[-1] = "".join(rest_of_line(seen[-1], fragments))
            shown = Format.RECORDS if _TEXT.search(seen[-1]) and not _WORDS.search(seen[-1]) else shown
        is_sure = is_sure and shown == Format.JSONLINES and not above and '"sentences"' in seen[-1]
    if named not in (None, Format.TEXT, *ANNOTATED_FORMATS) and len(above) > _TITLE_LINES:
        shown, is_sure = None, False  # a manual may quote a coreference file
    format, text = shown or named or Format.TEXT, "".join(seen).removeprefix(BOM)
    if _WHOLE_JSON.match(text) and format in (Format.TEXT, Format.JSONLINES):
        seen += islice(fragments, _MOST_JSON_FRAGMENTS)
        text = "".join(seen)
        format = Format.RECORDS if _TEXT.search(text) and '"sentences"' not in text else format
    first_object = next((line for line in text.split("\n", 2 * _TITLE_LINES) if line.startswith("{")), "")
    if format == Format.JSONLINES and not shown and _TEXT.search(first_object):  # below a title
        format = Format.RECORDS
    if format == Format.TEXT:
        format = _kind_of_text(text, seen)
    return Identity(format, is_sure, is_titled, not text.strip(), is_own_page(text), tuple(seen))


def _kind_of_text(text: str, lines: list[str]) -> str:
    from corefcli.formats.prose.records import looks_like_a_table  # which a coreference file can do without
    from corefcli.formats.prose.subtitles import TIMING
    from corefcli.formats.tagged.notations import TAG

    opening = text.lstrip()[:20_000].splitlines() or [""]
    if opening[0].startswith("WEBVTT") or any(map(TIMING.match, opening[:2])):
        return Format.SUBTITLES
    if len(TAG.findall(opening[0] + " ")) > (len(opening) > 1):
        return Format.TAGGED
    return Format.HTML if _PAGE.match(text) else Format.RECORDS if looks_like_a_table(lines) else Format.TEXT


def _first_telling_line(lines: Iterator[str]) -> tuple[str | None, list[str]]:
    """The coreference format that it shows, and the lines up to and including it."""
    seen: list[str] = []
    untelling = characters = 0
    for line in lines:
        seen.append(line)
        text = line.removeprefix(BOM)
        for format in FORMATS.values():
            if format.first_line and format.first_line.match(text):
                return format.name, seen
        if not untelling and _OPENING_OBJECT.match(text):
            return Format.JSONLINES, seen
        untelling += bool(text.strip())
        characters += len(text.strip())
        if untelling == _MAX_LEADING_LINES or characters > _MAX_LEADING_CHARACTERS:
            break
    return None, seen
