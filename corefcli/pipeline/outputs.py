"""Deciding which inputs are written to which file, and in what format."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from corefcli.chunks import Resolving
from corefcli.document import Format
from corefcli.errors import CorefError
from corefcli.files.lines import STANDARD_STREAM, check_encoding, check_readable
from corefcli.files.output import FolderPath, check_writable, make_folder
from corefcli.formats.folders import inputs_in, is_folder
from corefcli.formats.format import ReadOptions
from corefcli.formats.identity import identify
from corefcli.formats.registry import ANNOTATED_FORMATS, PROSE_FORMATS
from corefcli.formats.replacing import Guard, stated_provenance
from corefcli.formats.suffixes import format_for_output, format_of_name, is_table, stem_of, with_suffix_of
from corefcli.pipeline.ledger import Ledger
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.provenance import as_provenance
from corefcli.render.resolved.editing import check_choices, check_grammar
from corefcli.render.tables import TABLES

logger = logging.getLogger(__name__)

_OTHER_SUFFIXES = (
    ".xlsx .xls .ods .doc .docx .odt .rtf .pdf .epub .md .tex .xml .xmi .srt .vtt .yaml .yml .toml .gexf .graphml .gml "
    ".dot .parquet .arrow .feather .pkl .pickle .spacy .db .sqlite .png .jpg .svg .zip .tar .tgz .bz2 .xz .zst .7z"
).split()


@dataclass(frozen=True)
class FileOptions:
    reading: ReadOptions
    target_format: str | None = None
    strict: bool = False  # refuse to leave out what the output cannot hold
    overwrite: bool = False  # replace files of any kind
    resume: bool = False  # skip the outputs that are finished
    coloured: bool = False  # the output is a terminal
    resolving: Resolving = field(default_factory=Resolving)

    def __post_init__(self) -> None:
        check_choices(*self.resolving[:2])
        if self.resolving != Resolving() and self.target_format != Format.RESOLVED:
            raise CorefError("--min-probability, --passages and --edits are for resolved text; add --to resolved")


class Output(NamedTuple):
    path: Path
    format: str | None  # None leaves it to the first document
    inputs: list[Path]
    in_folder: bool = False
    guard: Guard = Guard(None, None)

    def prepare(self) -> Path:
        if self.in_folder:
            make_folder(self.path.parent)
        return self.path

    def check(self, document: SpooledDocument) -> None:
        """Refuses before a model works on it."""
        if self.format == Format.RESOLVED:
            check_grammar(document.first.document)
        self.guard.see_all(document.chunks())


def plan_outputs(
    source: Path, target: Path | None, options: FileOptions, ledger: Ledger, made_with: Sequence[Mapping[str, Any]] = ()
) -> list[Output]:
    """Refuses at once what would stop the whole run hours later. In a folder, a file that cannot be read does not."""
    check_encoding(options.reading.encoding)
    target = target or STANDARD_STREAM
    if _is_output_folder(source, target):
        outputs = _plan_folder(source, target, options.reading.format, options.target_format)
        if options.resolving.edits or options.resolving.passage_words is not None:
            outputs = list(map(_as_records, outputs))
    else:
        format = options.target_format or _format_by_suffix(source, target)
        outputs = [Output(target, format, _inputs_for_file(source, target, options.reading.format))]
    for output in outputs:
        replaces_input = output.path != STANDARD_STREAM and _real(output.path) in map(_real, output.inputs)
        if replaces_input and output.format not in (None, *ANNOTATED_FORMATS):
            raise CorefError(
                f"{output.path}: {output.format} cannot be read back, so it must not replace its input; name another"
            )
        if output.in_folder:
            check_writable(output.path)
        for file in output.inputs if len(outputs) == 1 else ():
            check_readable(file)
    outputs = _unfinished(outputs, ledger, made_with) if options.resume else outputs
    return [
        each if options.overwrite or ledger.find(each.path) else each._replace(guard=Guard(each.path, each.format))
        for each in outputs
    ]


def _as_records(output: Output) -> Output:
    is_named_so = is_table(output.path) or format_for_output(output.path) == Format.JSONLINES
    return output if is_named_so else output._replace(path=output.path.with_name(output.path.name + ".jsonl"))


def _unfinished(outputs: list[Output], ledger: Ledger, made_with: Sequence[Mapping[str, Any]]) -> list[Output]:
    """A file appears whole or not at all. It is finished if it is no older than its inputs, and was made this way."""

    def is_made_so(output: Output) -> bool:
        entry = ledger.find(output.path)
        if entry and entry.get("format") != output.format:
            return False
        stated = as_provenance(entry.get("corefcli")) if entry else stated_provenance(output.path)
        return stated is not None and "edited" not in stated and any(own.items() <= stated.items() for own in made_with)

    for output in outputs:
        if STANDARD_STREAM in (output.path, *output.inputs) or _real(output.path) in map(_real, output.inputs):
            raise CorefError("--resume needs an input and an output that are different files or folders; name both")
    left = [output for output in outputs if not (_is_newer(output) and is_made_so(output))]
    logger.info("%d of %d files are finished, and are skipped.", len(outputs) - len(left), len(outputs))
    return left


def _is_newer(output: Output) -> bool:
    try:
        written = output.path.stat().st_mtime_ns
        return output.path.is_file() and all(file.stat().st_mtime_ns <= written for file in output.inputs)
    except OSError:
        return False


def _is_output_folder(source: Path, target: Path) -> bool:
    if target == STANDARD_STREAM or os.path.lexists(target):
        return is_folder(target)
    if isinstance(target, FolderPath):
        return True
    return is_folder(source) and not format_for_output(target) and target.suffix != ".gz" and not is_table(target)


def _format_by_suffix(source: Path, target: Path) -> str | None:
    """None if the suffixes agree: `in.conll` may hold CoNLL-U, and then `out.conll` asks for no conversion."""
    if is_table(target):
        raise CorefError(f"{target}: say which table to write, with --to {', '.join(TABLES)} or resolved")
    if (suffix := Path(target.name.removesuffix(".gz")).suffix.lower()) in _OTHER_SUFFIXES:
        raise CorefError(
            f"{target}: corefcli does not write {suffix} files; end the name in .jsonl or .html, or add --to"
        )
    format = format_for_output(target)
    return (
        format if is_folder(source) or format not in ANNOTATED_FORMATS or format != format_for_output(source) else None
    )


def _inputs_for_file(source: Path, target: Path, format: str | None) -> list[Path]:
    files = inputs_in(source, format)
    if STANDARD_STREAM not in (source, target) and _real(target) in map(_real, files):
        if is_folder(source):
            raise CorefError(
                f"{target}: the output is one of the inputs in {source}; remove it, or write somewhere else"
            )
        if (format or identify(source).format) in PROSE_FORMATS:
            raise CorefError(f"{target}: the output would replace the plain text that it points into; name another")
    return files


def _plan_folder(source: Path, target: Path, source_format: str | None, format: str | None) -> list[Output]:
    if source == STANDARD_STREAM:
        raise CorefError(f"{target} is a folder, and standard input has no name to give a file in it; name a file")
    root, files = source.parent, [source]
    if is_folder(source):
        # What an earlier run wrote in an inner folder is no input.
        inner = _real(target) if _real(source) in _real(target).parents else None
        root, files = source, inputs_in(source, source_format, lambda file: inner not in _real(file).parents)
    plan: dict[Path, Path] = {}
    for file in sorted(files, key=lambda file: format_of_name(file) != Format.TEXT):
        output, own = target / file.relative_to(root), source_format or identify(file).format
        if format == Format.RESOLVED and own in (Format.MARKDOWN, Format.RECORDS):
            pass  # their resolved text is in the same format
        elif own in PROSE_FORMATS and format_of_name(file) not in ANNOTATED_FORMATS:
            output = with_suffix_of(output, format or Format.JSONLINES)
        elif format and (format_for_output(file) or format not in ANNOTATED_FORMATS):
            output = with_suffix_of(output, format)
        if output in plan:  # a.txt and a.html
            output = output.with_name(file.name + output.name.removeprefix(stem_of(output)))
        if plan.setdefault(output, file) != file:
            raise CorefError(f"{plan[output]} and {file} would both be written to {output}; rename one of them")
    return [
        Output(output, format, [file], in_folder=True)
        for output, file in sorted(plan.items(), key=lambda item: item[1])
    ]


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of symbolic links; opening the path reports that better.
    return Path(os.path.realpath(path))
