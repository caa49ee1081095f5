"""Shows on a terminal how far an export has come. It moves by itself, since one step can take half a minute."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

Step = Callable[[str], None]


@contextmanager
def showing(first: str, steps: int | None = None) -> Iterator[Step]:
    """Gives a function to call with the name of each next step."""
    columns = SpinnerColumn(), BarColumn(20), TimeElapsedColumn(), "{task.description}"
    console = Console(file=sys.stderr)
    hidden = not (sys.stderr and sys.stderr.isatty())
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False, disable=hidden
    ) as bar:
        task = bar.add_task(first, total=steps)
        yield lambda name: bar.update(task, advance=1, description=name)
