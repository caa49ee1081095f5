"""The whole of `predict` and of `convert`: from a file, a folder or a stream to any other."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from corefcli.cast.corrections import Corrections
from corefcli.chunks import Chunk, Gap
from corefcli.errors import CorefError, InputError
from corefcli.files.pipes import can_read_ahead
from corefcli.formats.reading import read_chunks
from corefcli.formats.writing import reporting_omissions, writing
from corefcli.omissions import Omissions
from corefcli.pipeline.lookahead import read_ahead
from corefcli.pipeline.outputs import FileOptions, Output, plan_outputs
from corefcli.pipeline.planning import Planner
from corefcli.pipeline.stages import Task, attach, begin, corrected, revise

logger = logging.getLogger(__name__)


def predict_files(source: Path, target: Path | None, planner: Planner, options: FileOptions) -> None:
    """Write the documents of `source` with predicted coreference, and none of their own."""
    outputs = plan_outputs(source, target, options)

    def begun(output: Output) -> Iterator[Task | Gap]:
        """Read each document, choose its model and conventions, and set the model to work on it."""
        for file in output.inputs:
            for document in planner.read(file, options.reading):
                yield document if isinstance(document, Gap) else begin(document, planner.plan(document))

    def has_room(waiting: Sequence[Task | Gap]) -> bool:
        return planner.has_room([each.document for each in waiting if isinstance(each, Task)]) and can_read_ahead(
            source
        )

    with _running(len(outputs), options) as run:
        for output, tasks in zip(outputs, read_ahead(list(map(begun, outputs)), has_room), strict=True):
            with run.writing(output) as write:
                for task in tasks:
                    if isinstance(task, Gap):
                        write(task)
                        continue
                    with revise(task) as (result, entities):
                        planner.runner.progress.pause()
                        for chunk in attach(task, result, entities):
                            write(chunk)


def convert_files(source: Path, target: Path | None, options: FileOptions, cast: Corrections | None = None) -> None:
    outputs = plan_outputs(source, target, options)
    with _running(len(outputs), options) as run:
        for output in outputs:
            with run.writing(output) as write:
                for item in (item for file in output.inputs for item in read_chunks(file, options.reading)):
                    write(corrected(item, cast) if cast and isinstance(item, Chunk) else item)


class _Run:
    """Of several outputs, one whose input has a fault is left as it was, and the rest are written."""

    def __init__(self, outputs: int, options: FileOptions, omissions: Omissions) -> None:
        self._outputs, self._options, self._omissions = outputs, options, omissions
        self.failures = 0

    @contextmanager
    def writing(self, output: Output) -> Iterator[Callable[[Chunk | Gap], None]]:
        omitted, options = Omissions(), self._options
        try:
            with writing(output.prepare(), output.format, omitted, options.strict, options.coloured) as write:
                yield write
            self._omissions.update(omitted)
        except InputError as fault:
            if self._outputs == 1:
                raise
            logger.error("%s", fault)
            self.failures += 1


@contextmanager
def _running(outputs: int, options: FileOptions) -> Iterator[_Run]:
    with reporting_omissions() as omissions:
        yield (run := _Run(outputs, options, omissions))
    if run.failures:
        raise CorefError(f"{run.failures} of {outputs} files could not be done; mend them as said above")
