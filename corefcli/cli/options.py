"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from corefcli.document import Format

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
FromFormat = Annotated[
    Format | None,
    typer.Option("--from", case_sensitive=False, help="The input's format. By default it is recognised from content."),
]
ToFormat = Annotated[
    Format | None,
    typer.Option(
        "--to", case_sensitive=False, help="The output's format. By default OUT's suffix decides, or else the input."
    ),
]
Encoding = Annotated[str, typer.Option("--encoding", help="The input's text encoding. Output is always UTF-8.")]
Strict = Annotated[bool, typer.Option("--strict", help="Refuse, instead of warning, if anything would be lost.")]
