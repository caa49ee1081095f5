"""The `convert` command."""

from corefcli.cast.corrections import obeying
from corefcli.cli.options import (
    CastFile,
    Encoding,
    FromFormat,
    InputPath,
    OutputPath,
    Overwrite,
    Strict,
    TextField,
    ToFormat,
)
from corefcli.pipeline.files import convert_files
from corefcli.pipeline.outputs import FileOptions


def convert(
    source: InputPath,
    target: OutputPath = None,
    source_format: FromFormat = None,
    target_format: ToFormat = None,
    encoding: Encoding = "utf-8",
    strict: Strict = False,
    overwrite: Overwrite = False,
    cast: CastFile = None,
    text_field: TextField = None,
) -> None:
    """Convert between CoNLL-2012, CorefUD and jsonlines, split plain text into words, or write a page or a table.

    The same format gives the same bytes. Whatever another format cannot hold is counted in one warning.

    \b
    Examples:
      corefcli convert novel.conll novel.conllu
      corefcli convert corpus/ converted/ --to jsonlines
      corefcli convert novel.conll novel.html
      cat gold | corefcli convert - --to conll2012
    """
    options = FileOptions(
        source_format=source_format,
        target_format=target_format,
        encoding=encoding,
        text_field=text_field,
        strict=strict,
        overwrite=overwrite,
    )
    with obeying(cast) as corrections:
        convert_files(source, target, options, corrections)
