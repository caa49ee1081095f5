"""The program's entry point, and the one place where faults and warnings become lines on stderr."""

import logging
import os
import sys
from typing import Annotated

import typer

from corefcli import __version__
from corefcli.cli import convert, predict, profile, score, train
from corefcli.errors import CorefError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(convert.convert)
app.command()(train.train)
app.command()(predict.predict)
app.command()(score.score)
app.command()(profile.profile)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"corefcli {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Coreference resolution for long texts, on CoNLL-2012, CorefUD and jsonlines files."""


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def run(arguments: list[str]) -> int:
    """Run one command line and give its exit status."""
    logger = logging.getLogger("corefcli")
    handler = _StderrHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        app(arguments, prog_name="corefcli")
    except SystemExit as stop:
        return int(stop.code or 0)
    except CorefError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
    return 0


def main() -> None:
    status = run(sys.argv[1:])
    try:
        if sys.stdout:  # None if the shell closed it
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
