"""The program's entry point."""

import gc
import logging
import signal
import sys
from typing import Annotated

import typer

from corefcli import __version__
from corefcli.cli import convert, predict, profile, score, train
from corefcli.cli.help import PlainCommand, PlainGroup
from corefcli.errors import CorefError, log_to_stderr, reporting_memory
from corefcli.files.output import PipeClosed, guard_standard_streams

_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # a text is many small tuples, which make no cycles

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, cls=PlainGroup)
for _command in (convert.convert, train.train, predict.predict, score.score, profile.profile):
    app.command(cls=PlainCommand)(_command)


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


def run(arguments: list[str]) -> int:
    """Run one command line and give its exit status."""
    logger, handler = logging.getLogger("corefcli"), log_to_stderr()
    try:
        try:
            with reporting_memory():
                app(arguments, prog_name="corefcli")
        finally:
            if sys.stdout:  # None if the shell closed it
                sys.stdout.flush()
    except PipeClosed:
        return 0
    except SystemExit as stop:
        return int(stop.code or 0)
    except CorefError as error:
        logger.error("%s", error)
        return 1
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
    return 0


def main() -> None:
    guard_standard_streams()
    for name in ("SIGTERM", "SIGHUP"):  # they clean up as Ctrl-C does, unless nohup has said to ignore one
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = run(sys.argv[1:])
    gc.freeze()  # or Python searches all that was imported for cycles as it exits
    sys.exit(status)
