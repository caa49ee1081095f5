"""Converting documents, from any kind of place to any other."""

from itertools import chain
from pathlib import Path

from corefcli.document import Format
from corefcli.formats.lines import check_encoding
from corefcli.formats.places import plan_outputs
from corefcli.formats.reading import read_chunks
from corefcli.formats.writing import reporting_losses, write_file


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
    with reporting_losses() as losses:
        for output in plan_outputs(source, target, source_format, target_format):
            items = chain.from_iterable(read_chunks(file, source_format, encoding, None) for file in output.inputs)
            write_file(items, output.prepare(), output.format, losses, strict)
