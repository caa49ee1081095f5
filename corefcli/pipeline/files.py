"""The whole of `predict` and of `convert`: from a file, a folder or a stream to any other."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from corefcli.cast.corrections import Corrections
from corefcli.cast.lines import LineTable
from corefcli.chunks import Chunk, Gap
from corefcli.errors import CorefError, InputError
from corefcli.files.lines import STANDARD_STREAM
from corefcli.files.pipes import can_read_ahead
from corefcli.formats.reading import read_chunks
from corefcli.formats.replacing import stated_provenance
from corefcli.formats.writing import reporting_omissions, writing
from corefcli.omissions import Omissions
from corefcli.pipeline.ledger import Ledger
from corefcli.pipeline.lookahead import read_ahead
from corefcli.pipeline.outputs import FileOptions, Output, plan_outputs
from corefcli.pipeline.planning import Planner
from corefcli.pipeline.stages import Task, attach, begin, corrected, revise

logger = logging.getLogger(__name__)


def predict_files(source: Path, target: Path | None, planner: Planner, options: FileOptions) -> None:
    """Write the documents of `source` with predicted coreference, and none of their own."""
    run = _Run(source, target, options, planner.made_with)

    def begun(output: Output) -> Iterator[Task | Gap]:
        """Read each document, choose its model and conventions, and set the model to work on it."""
        for file in output.inputs:
            for document in planner.read(file, run.reading):
                if isinstance(document, Gap):
                    yield document
                    continue
                output.check(document)
                yield begin(document, planner.plan(document))

    def has_room(waiting: Sequence[Task | Gap]) -> bool:
        documents = [each.document for each in waiting if isinstance(each, Task)]
        return planner.has_room(documents) and can_read_ahead(source)

    with run.reporting():
        for output, tasks in zip(run.outputs, read_ahead(list(map(begun, run.outputs)), has_room), strict=True):
            with run.writing(output) as write:
                for task in tasks:
                    if isinstance(task, Gap):
                        write(task)
                        continue
                    with revise(task) as revised:
                        planner.runner.progress.pause()
                        for chunk in attach(task, revised):
                            write(chunk)


def convert_files(
    source: Path,
    target: Path | None,
    options: FileOptions,
    cast: Corrections | None = None,
    tables: Sequence[LineTable] = (),
) -> None:
    run = _Run(source, target, options)
    with run.reporting():
        for output in run.outputs:
            with run.writing(output) as write:
                for item in (item for file in output.inputs for item in read_chunks(file, run.reading)):
                    if isinstance(item, Chunk):
                        output.guard.see(item, is_annotated=bool(item.document.entities))
                        for table in tables:
                            item = table.applied_to(item)
                        item = corrected(item, cast) if cast else item
                    write(item)
                for table in tables if output is run.outputs[-1] else ():
                    table.check_all_used()


class _Run:
    """Of several outputs, one whose input has a fault is left as it was, and the rest are written."""

    def __init__(
        self, source: Path, target: Path | None, options: FileOptions, made_with: Sequence[Mapping[str, Any]] = ()
    ) -> None:
        self._options, self._made_with, self._ledger = options, made_with, Ledger()
        self.outputs = plan_outputs(source, target, options, self._ledger, made_with)
        self.reading = replace(options.reading, serves=target in (None, STANDARD_STREAM))
        self._failed_files = self._failed_records = 0

    @contextmanager
    def reporting(self) -> Iterator[None]:
        with reporting_omissions() as self._omissions:
            yield
        if self._failed_files:
            raise CorefError(
                f"{self._failed_files} of {len(self.outputs)} files could not be done; mend them as said above"
            )
        if self._failed_records:
            raise CorefError(f"{self._failed_records} of the records could not be done; mend them as said above")

    @contextmanager
    def writing(self, output: Output) -> Iterator[Callable[[Chunk | Gap], None]]:
        omitted, options, made = Omissions(), self._options, next(iter(self._made_with), None)

        def take(item: Chunk | Gap) -> None:
            nonlocal made
            if isinstance(item, Chunk):
                made = item.document.provenance
            elif item.fault:
                logger.error("%s", item.fault)
                self._failed_records += 1
            write(item)

        try:
            choices = options.strict, options.coloured, output.guard, options.resolving
            with writing(output.prepare(), output.format, omitted, *choices) as write:
                yield take
            self._omissions.update(omitted)
            if self._made_with and made and (output.in_folder or options.resume) and not stated_provenance(output.path):
                self._ledger.add(output.path, output.format, made)
        except InputError as fault:
            if len(self.outputs) == 1:
                raise
            logger.error("%s", fault)
            self._failed_files += 1
