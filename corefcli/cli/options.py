"""Arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from corefcli.document import ANNOTATED_FORMATS, INPUT_FORMATS, OUTPUT_FORMATS, Format

_FROM_HELP = "The input's format. By default it is recognised from content."


def _format_option(name: str, choices: Sequence[Format], help: str) -> Any:
    def parse(value: str) -> Format:
        if value.lower() not in choices:
            raise typer.BadParameter(f"{value!r} is not one of {', '.join(choices)}.")
        return Format(value.lower())

    return typer.Option(name, parser=parse, metavar="FORMAT", help=f"{help} One of {', '.join(choices)}.")


# readable=False leaves an unreadable path to the readers and writers, which report it in one line.
InputPath = Annotated[
    Path, typer.Argument(metavar="IN", readable=False, help="A file, a .gz file, a folder, or - for standard input.")
]
OutputPath = Annotated[
    Path | None,
    typer.Argument(
        metavar="OUT", readable=False, show_default=False, help="A file or a folder. Standard output if - or omitted."
    ),
]
FromFormat = Annotated[Format | None, _format_option("--from", INPUT_FORMATS, _FROM_HELP)]
FromAnnotatedFormat = Annotated[Format | None, _format_option("--from", ANNOTATED_FORMATS, _FROM_HELP)]
ToFormat = Annotated[
    Format | None,
    _format_option(
        "--to",
        OUTPUT_FORMATS,
        "The output's format. By default OUT's suffix decides, or else the input; plain text gives jsonlines.",
    ),
]
Encoding = Annotated[str, typer.Option("--encoding", help="The input's text encoding. Output is always UTF-8.")]
Strict = Annotated[bool, typer.Option("--strict", help="Refuse, instead of warning, if anything would be lost.")]
