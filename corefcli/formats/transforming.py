"""Taking documents from any kind of place to any other, as one stream of items."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from corefcli.document import Document, Format
from corefcli.errors import CorefError, InputError
from corefcli.formats.chunks import Chunk, Gap
from corefcli.formats.lines import check_encoding
from corefcli.formats.losses import Losses
from corefcli.formats.places import Output, plan_outputs
from corefcli.formats.reading import read_chunks
from corefcli.formats.writing import reporting_losses, write_file

logger = logging.getLogger(__name__)

# None ends what goes into one output. A fault is an item too, so that it stops only the output that it belongs to.
Item = Chunk | Gap | InputError | None


def transform(
    source: Path,
    target: Path | None,
    *,
    source_format: Format | None = None,
    target_format: Format | None = None,
    encoding: str = "utf-8",
    strict: bool = False,
) -> None:
    """Write the documents of `source`, which may be plain text. Either end may be a file, a folder or a stream."""
    check_encoding(encoding)
    outputs = plan_outputs(source, target, source_format, target_format)
    write_all(outputs, read_all(outputs, lambda file: read_chunks(file, source_format, encoding, None)), strict)


def read_all(outputs: list[Output], read: Callable[[Path], Iterable[Chunk | Gap]]) -> Iterator[Item]:
    """Every document that begins has a last chunk, even if a fault cuts it short."""
    for output in outputs:
        item = None
        try:
            for file in output.inputs:
                for item in read(file):
                    yield item
        except InputError as fault:
            yield fault
            if isinstance(item, Chunk) and not item.last:
                yield Chunk(Document("", ()), first=False)
        yield None


def write_all(outputs: list[Output], items: Iterator[Item], strict: bool, coloured: bool = False) -> None:
    """Of several outputs, one whose input has a fault is left as it was, and the rest are written."""
    failures = 0
    with reporting_losses() as losses:
        for output in outputs:
            own, lost = iter(items.__next__, None), Losses()
            try:
                write_file(_raising(own), output.prepare(), output.format, lost, strict, coloured)
            except InputError as fault:
                if len(outputs) == 1:
                    raise
                logger.error("%s", fault)
                failures += 1
                deque(own, maxlen=0)
            else:
                losses.update(lost)
    if failures:
        raise CorefError(f"{failures} of {len(outputs)} files could not be done; mend them as said above")


def _raising(items: Iterable[Chunk | Gap | InputError]) -> Iterator[Chunk | Gap]:
    for item in items:
        if isinstance(item, InputError):
            raise item
        yield item
