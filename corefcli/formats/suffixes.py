"""What a file's name says of its format, and what an output is called."""

from collections.abc import Sequence
from pathlib import Path

from corefcli.document import Format
from corefcli.formats.registry import ANNOTATED_FORMATS, FORMATS, INPUT_FORMATS, MARKED_FORMATS


def format_of_name(path: Path, among: Sequence[str] = INPUT_FORMATS) -> str | None:
    return next((name for name in among if FORMATS[name].is_named_by(path.name)), None)


def format_for_output(path: Path | None) -> str | None:
    if path is None:
        return None
    # Too many other files end in .json for it to mark an input, but as an output it can mean only one thing.
    if path.name.lower().endswith((".json", ".json.gz")):
        return Format.JSONLINES
    return format_of_name(path, (*ANNOTATED_FORMATS, *MARKED_FORMATS, Format.HTML))


def is_tsv(path: Path | None) -> bool:
    return path is not None and path.name.lower().endswith((".tsv", ".tsv.gz", ".tab"))


def is_table(path: Path | None) -> bool:
    return path is not None and (is_tsv(path) or path.name.lower().endswith((".csv", ".csv.gz")))


def stem_of(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def with_suffix_of(path: Path, format: str) -> Path:
    """`path`, renamed unless its name suits the format. A page always gets its suffix, which a browser needs."""
    claimed = format_for_output(path) or format_of_name(path)
    if claimed == format:
        return path
    stem = stem_of(path) if claimed else path.name.removesuffix(".gz")
    return path.with_name(stem + FORMATS[format].suffix + ".gz" * (path.suffix == ".gz"))
