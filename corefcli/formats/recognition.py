"""Telling a file's format from its content, and from its name."""

import re
from collections.abc import Iterator
from pathlib import Path

from corefcli.document import Format
from corefcli.files.lines import BOM
from corefcli.formats.registry import ANNOTATED_FORMATS, FORMATS, PROSE_FORMATS

# Further down, an object with other keys is more likely an example in a text.
_OPENING_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"([^"]*"\s*:|\w*$)')
TITLE_LINES = 3  # that may stand above a coreference file's first document
_MAX_LEADING_LINES = 1000
_MAX_LEADING_CHARACTERS = 250_000


def format_of_name(path: Path) -> str | None:
    """The coreference format that the name claims."""
    return next((name for name in ANNOTATED_FORMATS if FORMATS[name].is_named_by(path.name)), None)


def format_for_output(path: Path | None) -> str | None:
    if path is None:
        return None
    # Too many other files end in .json for it to mark an input, but as an output it can mean only one thing.
    if path.name.lower().endswith((".json", ".json.gz")):
        return Format.JSONLINES
    return next((name for name in (*ANNOTATED_FORMATS, Format.HTML) if FORMATS[name].is_named_by(path.name)), None)


def is_tsv(path: Path | None) -> bool:
    return path is not None and path.name.lower().endswith((".tsv", ".tsv.gz", ".tab"))


def is_table(path: Path | None) -> bool:
    return path is not None and (is_tsv(path) or path.name.lower().endswith((".csv", ".csv.gz")))


def prose_format_of_name(path: Path) -> str | None:
    return next((name for name in PROSE_FORMATS if FORMATS[name].is_named_by(path.name)), None)


def has_text_suffix(path: Path) -> bool:
    return prose_format_of_name(path) is not None


def name_for_text(path: Path, format: str) -> Path:
    """What the plain text `path` is called once it is written in `format`."""
    name = stem_of(path) if has_text_suffix(path) else path.name.removesuffix(".gz")
    return path.with_name(name + FORMATS[format].suffix + ".gz" * (path.suffix == ".gz"))


def stem_of(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def with_suffix_of(path: Path, format: str) -> Path:
    """`path`, renamed if its name claims another format. A page always gets its suffix, which a browser needs."""
    claimed = format_for_output(path)
    if claimed == format or (claimed is None and format in ANNOTATED_FORMATS):
        return path
    stem = stem_of(path) if claimed else path.name.removesuffix(".gz")
    return path.with_name(stem + FORMATS[format].suffix + ".gz" * (path.suffix == ".gz"))


def format_of_content(lines: Iterator[str]) -> tuple[str | None, list[str]]:
    """The format shown by the first telling line, and the lines consumed up to and including that one."""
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
