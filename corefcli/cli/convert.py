"""The `convert` command."""

from pathlib import Path
from typing import Annotated

from corefcli.chunks import Resolving
from corefcli.cli import file_options
from corefcli.cli.help import option
from corefcli.formats.format import ReadOptions

_EDITED = "Obey an edited table, as --to {} wrote it."


def convert(
    source: file_options.InputPath,
    target: file_options.OutputPath = None,
    source_format: file_options.FromFormat = None,
    target_format: file_options.ToFormat = None,
    encoding: file_options.Encoding = "utf-8",
    strict: file_options.Strict = False,
    overwrite: file_options.Overwrite = False,
    cast: file_options.CastFile = None,
    mentions: Annotated[Path | None, option("--mentions", _EDITED.format("mentions"), None, "FILE")] = None,
    quotations: Annotated[Path | None, option("--quotations", _EDITED.format("quotations"), None, "FILE")] = None,
    text_field: file_options.TextField = None,
    language: file_options.LanguageCode = None,
    min_probability: file_options.MinProbability = None,
    passages: file_options.Passages = None,
    edits: file_options.Edits = False,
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
    from corefcli.cast.corrections import obeying
    from corefcli.cast.lines import MentionTable, QuotationTable
    from corefcli.pipeline.files import convert_files
    from corefcli.pipeline.outputs import FileOptions

    reading = ReadOptions(source_format, encoding, text_field=text_field).in_language(language)
    options = FileOptions(
        reading, target_format, strict, overwrite, resolving=Resolving(min_probability, passages, edits)
    )
    tables = [kind(path) for kind, path in ((MentionTable, mentions), (QuotationTable, quotations)) if path]
    with obeying(cast) as corrections:
        convert_files(source, target, options, corrections, tables)
