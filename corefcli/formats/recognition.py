"""Telling a file's format from its content, and from its name."""

import re
from collections.abc import Iterator
from pathlib import Path

from corefcli.document import Format
from corefcli.formats.conll2012.syntax import BEGIN
from corefcli.formats.lines import BOM

_SUFFIXES = {
    Format.CONLL2012: ".conll",
    Format.COREFUD: ".conllu",
    Format.JSONLINES: ".jsonlines",
    Format.HTML: ".html",
}
_NAMES = {
    Format.CONLL2012: re.compile(r"(\.conll(-?2012)?|\.\w+_conll)(\.gz)?$", re.IGNORECASE),
    Format.COREFUD: re.compile(r"\.(conllu|corefud)(\.gz)?$", re.IGNORECASE),
    Format.JSONLINES: re.compile(r"\.(jsonl|jsonlines|ndjson)(\.gz)?$", re.IGNORECASE),
}
_FIRST_LINES = {
    Format.CONLL2012: BEGIN,
    Format.COREFUD: re.compile(r"#\s*(newdoc\b|sent_id\s*=|global\.Entity\s*=)|(1|1-\d+|0\.1)(\t[^\t]*){9}$"),
    # Indented, cut-off and quoted JSON match too, so that the reader can say what is wrong with them.
    Format.JSONLINES: re.compile(r"""(.*[{,])?\s*["']+(sentences|clusters|doc_key)["']+\s*:"""),
}
# Further down, an object with other keys is more likely an example in a text.
_OPENING_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"([^"]*"\s*:|\w*$)')
_TEXT_NAME = re.compile(r"\.(txt|text)(\.gz)?$", re.IGNORECASE)
_MAX_LEADING_LINES = 1000
_MAX_LEADING_CHARACTERS = 250_000


def format_of_name(path: Path) -> Format | None:
    return next((format for format, pattern in _NAMES.items() if pattern.search(path.name)), None)


def format_for_output(path: Path | None) -> Format | None:
    if path is None:
        return None
    if path.name.lower().removesuffix(".gz").endswith((".html", ".htm")):
        return Format.HTML
    # Too many other files end in .json for it to mark an input, but as an output it can mean only one thing.
    return Format.JSONLINES if path.name.lower().endswith((".json", ".json.gz")) else format_of_name(path)


def has_text_suffix(path: Path) -> bool:
    return bool(_TEXT_NAME.search(path.name))


def name_for_text(path: Path, format: Format) -> Path:
    """What the plain text `path` is called once it is written in `format`."""
    name = _TEXT_NAME.sub("", path.name).removesuffix(".gz")
    return path.with_name(name + _SUFFIXES[format] + ".gz" * (path.suffix == ".gz"))


def stem_of(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def with_suffix_of(path: Path, format: Format) -> Path:
    """`path`, renamed if its name claims another format. A page always gets its suffix, which a browser needs."""
    claimed = format_for_output(path)
    if claimed is format or (claimed is None and format is not Format.HTML):
        return path
    stem = stem_of(path) if claimed else path.name.removesuffix(".gz")
    return path.with_name(stem + _SUFFIXES[format] + ".gz" * (path.suffix == ".gz"))


def format_of_content(lines: Iterator[str]) -> tuple[Format | None, list[str]]:
    """The format shown by the first telling line, and the lines consumed up to and including that one."""
    seen: list[str] = []
    untelling = characters = 0
    for line in lines:
        seen.append(line)
        text = line.removeprefix(BOM)
        for format, pattern in _FIRST_LINES.items():
            if pattern.match(text):
                return format, seen
        if not untelling and _OPENING_OBJECT.match(text):
            return Format.JSONLINES, seen
        untelling += bool(text.strip())
        characters += len(text.strip())
        if untelling == _MAX_LEADING_LINES or characters > _MAX_LEADING_CHARACTERS:
            break
    return None, seen
