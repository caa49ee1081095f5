"""The whole of `predict` and of `convert`: from a file, a folder or a stream to any other."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from corefcli.cast.corrections import Corrections
from corefcli.chunks import Chunk, Gap
from corefcli.errors import CorefError, InputError
from corefcli.formats.format import ReadOptions
from corefcli.formats.reading import read_chunks
from corefcli.formats.writing import reporting_omissions, write_file
from corefcli.omissions import Omissions
from corefcli.pipeline.inputs import read_spooled
from corefcli.pipeline.outputs import FileOptions, Output, plan_outputs
from corefcli.pipeline.revising import revise
from corefcli.pipeline.stages import Resolve, resolve_documents
from corefcli.pipeline.tasks import Request

logger = logging.getLogger(__name__)

T = TypeVar("T")


class _OutputEnd(NamedTuple):
    """A resolver may read into the next file, so a fault travels with the documents, and stops only its own output."""

    fault: InputError | None = None


def predict_files(source: Path, target: Path | None, resolve: Resolve, request: Request, options: FileOptions) -> None:
    """Write the documents of `source` with the coreference that `resolve` gives, and none of their own."""
    outputs = plan_outputs(source, target, options)
    documents = _read_all(outputs, lambda file: read_spooled(file, options, request))
    with closing(resolve_documents(documents, resolve, request)) as chunks:
        _write_all(outputs, chunks, options)


def convert_files(
    source: Path, target: Path | None, options: FileOptions, corrections: Corrections | None = None
) -> None:
    outputs = plan_outputs(source, target, options)
    whole = ReadOptions(text_field=options.text_field)
    chunks = _read_all(outputs, lambda file: read_chunks(file, options.source_format, options.encoding, whole))
    _write_all(outputs, _revised(chunks, corrections) if corrections else chunks, options)


def _revised(items: Iterable[Chunk | T], corrections: Corrections) -> Iterator[Chunk | T]:
    for item in items:
        yield from revise(item, corrections) if isinstance(item, Chunk) else [item]


def _read_all(outputs: list[Output], read: Callable[[Path], Iterable[T]]) -> Iterator[T | _OutputEnd]:
    for output in outputs:
        try:
            for file in output.inputs:
                yield from read(file)
        except InputError as fault:
            yield _OutputEnd(fault)
        else:
            yield _OutputEnd()


def _write_all(outputs: list[Output], items: Iterator[Chunk | Gap | _OutputEnd], options: FileOptions) -> None:
    """Of several outputs, one whose input has a fault is left as it was, and the rest are written."""
    failures = 0
    with reporting_omissions() as omissions:
        for output in outputs:
            own, omitted = _through_end(items), Omissions()
            try:
                write_file(_raising(own), output.prepare(), output.format, omitted, options.strict, options.coloured)
            except InputError as fault:
                if len(outputs) == 1:
                    raise
                logger.error("%s", fault)
                failures += 1
                deque(own, maxlen=0)
            else:
                omissions.update(omitted)
    if failures:
        raise CorefError(f"{failures} of {len(outputs)} files could not be done; mend them as said above")


def _through_end(items: Iterator[T]) -> Iterator[T]:
    for item in items:
        yield item
        if isinstance(item, _OutputEnd):
            return


def _raising(items: Iterable[Chunk | Gap | _OutputEnd]) -> Iterator[Chunk | Gap]:
    for item in items:
        if not isinstance(item, _OutputEnd):
            yield item
        elif item.fault:
            raise item.fault
