"""Each step's loss and each dev score, in a plain file, and for TensorBoard where that is installed."""

import csv
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

from corefcli.errors import CorefError
from corefcli.training.loop.run import StepReport
from corefcli.training.loop.workspace import CURVES, TENSORBOARD, free_path


@contextmanager
def recording(folder: Path, done: int) -> Iterator[Callable[[StepReport], None]]:
    """A resumed run has `done` steps behind it. What was recorded after those is dropped, as they are taken again."""
    path, board = free_path(folder, CURVES), None
    with ExitStack() as stack:
        try:
            rows = csv.reader(path.read_text("utf-8", "replace").splitlines()) if path.exists() else ()
            kept = [row for row in rows if len(row) == 3 and row[0].isdecimal() and int(row[0]) <= done]
            writer = csv.writer(stack.enter_context(path.open("w", 1, "utf-8", newline="")), lineterminator="\n")
            writer.writerows([("step", "name", "value"), *kept])
        except OSError as error:
            raise CorefError(f"cannot write to {path}: {error.strerror}; choose another --out") from error
        if find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            board = stack.enter_context(SummaryWriter(folder / TENSORBOARD, purge_step=done + 1))

        def record(report: StepReport) -> None:
            for name, value in _values(report).items():
                writer.writerow((report.step, name, f"{value:.6g}"))
                if board:
                    board.add_scalar(name, value, report.step)

        yield record


def _values(report: StepReport) -> dict[str, float]:
    values = {"train/loss": report.loss}
    if result := report.result:
        values |= {f"dev/{name}": getattr(result, name) for name in ("conll", "muc", "bcub", "ceafe", "mentions")}
        values |= {f"dev/conll/{each.name}": each.conll for each in result.datasets if len(result.datasets) > 1}
    return values
