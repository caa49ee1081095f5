"""Arguments and options that several commands share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from corefcli.cli.help import option
from corefcli.files.output import FolderPath
from corefcli.formats.registry import ANNOTATED_FORMATS, INPUT_FORMATS, MARKED_FORMATS, OUTPUT_FORMATS

_FILES = "Reading and writing"
_FROM_HELP = "The input's format. By default it is recognised from content."


def _format_option(name: str, choices: Sequence[str], help: str, panel: str | None = _FILES) -> Any:
    def parse(value: str) -> str:
        if value.lower() not in choices:
            raise typer.BadParameter(f"{value!r} is not one of {', '.join(choices)}.")
        return value.lower()

    return typer.Option(
        name, parser=parse, metavar="FORMAT", help=f"{help} One of {', '.join(choices)}.", rich_help_panel=panel
    )


def _output_path(value: str) -> Path:
    return FolderPath(value) if value.endswith(("/", os.sep)) else Path(value)


# readable=False leaves an unreadable path to the readers and writers, which report it in one line.
InputPath = Annotated[
    Path, typer.Argument(metavar="IN", readable=False, help="A file, a .gz file, a folder, or - for standard input.")
]
_OUT_HELP = "A file or a folder. Standard output if - or omitted."
OutputPath = Annotated[
    Path | None, typer.Argument(metavar="OUT", parser=_output_path, show_default=False, help=_OUT_HELP)
]
FromFormat = Annotated[str | None, _format_option("--from", INPUT_FORMATS, _FROM_HELP)]
FromAnnotatedFormat = Annotated[str | None, _format_option("--from", (*ANNOTATED_FORMATS, *MARKED_FORMATS), _FROM_HELP)]
_TO_HELP = "The output's format. By default OUT's suffix decides, or else the input; plain text gives jsonlines."
ToFormat = Annotated[str | None, _format_option("--to", OUTPUT_FORMATS, _TO_HELP, None)]
Encoding = Annotated[str, option("--encoding", "The input's text encoding. Output is always UTF-8.", _FILES, "NAME")]
Strict = Annotated[bool, option("--strict", "Refuse, instead of warning, if anything would be lost.", _FILES)]
Overwrite = Annotated[bool, option("--overwrite", "Replace OUT even if corefcli could not make it again.", _FILES)]
CastFile = Annotated[
    Path | None, option("--cast", "Obey a table of characters, such as --to cast writes.", None, "FILE")
]
_LANGUAGE_HELP = "The language of every text, such as fr."
LanguageCode = Annotated[str | None, option("--language", _LANGUAGE_HELP, None, "CODE", "found in each text")]
TextField = Annotated[str | None, option("--text-field", "The field that is a record's text.", _FILES, "NAME", "text")]

_RESOLVED = "With --to resolved"
_LEAST_HELP = "Replace a pronoun if the new name is at least this likely to be right."
MinProbability = Annotated[float | None, option("--min-probability", _LEAST_HELP, _RESOLVED, "P", "only if sure")]
Edits = Annotated[bool, option("--edits", "Write records that list each replacement.", _RESOLVED)]


def _passage_words(value: str) -> int:
    if value.lower() in ("paragraph", "paragraphs"):
        return 0
    if not value.isdecimal() or not int(value[:9]):
        raise typer.BadParameter(f"{value!r} is neither 'paragraph' nor a number of words.")
    return int(value[:9])


_PASSAGES_HELP = "Write a record that stands alone for each paragraph, or for about N words."
Passages = Annotated[
    int | None,
    typer.Option(
        "--passages", parser=_passage_words, metavar="paragraph|N", help=_PASSAGES_HELP, rich_help_panel=_RESOLVED
    ),
]
