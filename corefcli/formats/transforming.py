"""Reading, changing and writing documents, from any kind of place to any other."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from corefcli.document import Document, Format
from corefcli.errors import CorefError
from corefcli.formats.lines import STANDARD_STREAM, check_encoding
from corefcli.formats.output import make_folder
from corefcli.formats.reading import files_in, is_folder, read_documents
from corefcli.formats.recognition import format_for_output, with_suffix_of
from corefcli.formats.writing import reporting_losses, write_file


def transform(
    source: Path,
    target: Path | None,
    change: Callable[[Document], Document],
    *,
    source_format: Format | None = None,
    target_format: Format | None = None,
    encoding: str = "utf-8",
    strict: bool = False,
) -> None:
    """Write `change(document)` for each document of `source`. Either end may be a file, a folder or a stream."""

    def changed(files: Iterable[Path]) -> Iterator[Document]:
        for file in files:
            yield from map(change, read_documents(file, format=source_format, encoding=encoding))

    check_encoding(encoding)
    target = target or STANDARD_STREAM
    with reporting_losses() as losses:
        if _is_output_folder(source, target):
            for output, file in _plan(source, target, target_format).items():
                make_folder(output.parent)
                write_file(changed([file]), output, target_format, losses, strict)
        else:
            format = target_format or _format_by_suffix(source, target)
            write_file(changed(_inputs_for_file(source, target)), target, format, losses, strict)


def _is_output_folder(source: Path, target: Path) -> bool:
    if target == STANDARD_STREAM or os.path.lexists(target):
        return is_folder(target)
    return is_folder(source) and not format_for_output(target) and target.suffix != ".gz"


def _format_by_suffix(source: Path, target: Path) -> Format | None:
    """None if the suffixes agree: `in.conll` may hold CoNLL-U, and then `out.conll` asks for no conversion."""
    format = format_for_output(target)
    return format if is_folder(source) or format != format_for_output(source) else None


def _inputs_for_file(source: Path, target: Path) -> list[Path]:
    if not is_folder(source):
        return [source]
    files = files_in(source)
    if target != STANDARD_STREAM and _real(target) in map(_real, files):
        raise CorefError(f"{target}: the output is one of the inputs in {source}; remove it, or write somewhere else")
    return files


def _plan(source: Path, target: Path, format: Format | None) -> dict[Path, Path]:
    """The input for each file to be written in the folder `target`."""
    if source == STANDARD_STREAM:
        raise CorefError(f"{target} is a folder, and standard input has no name to give a file in it; name a file")
    root, files = (source, files_in(source)) if is_folder(source) else (source.parent, [source])
    if is_folder(source) and _real(source) in _real(target).parents:
        # What an earlier run wrote there is no input.
        files = [file for file in files if _real(target) not in _real(file).parents]
        if not files:
            raise CorefError(f"{target}: all the inputs are in the output folder; write somewhere else")
    plan: dict[Path, Path] = {}
    for file in files:
        output = target / file.relative_to(root)
        output = with_suffix_of(output, format) if format else output
        if plan.setdefault(output, file) != file:
            raise CorefError(f"{plan[output]} and {file} would both be written to {output}; rename one of them")
    return plan


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of symbolic links; opening the path reports that better.
    return Path(os.path.realpath(path))
