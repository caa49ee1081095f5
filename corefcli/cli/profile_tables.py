"""The tables that `profile` prints."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from corefcli.profiling.report import DocumentProfile, Setting
from corefcli.profiling.sweep import Outcome

_COUNTS = ("words", "mentions", "entities", "evictions", "condensations", "recalls")
_MEMORY = {
    "process_mb": "process",
    "tensor_mb": "tensors",
    "gpu_allocated_mb": "GPU allocated",
    "gpu_reserved_mb": "GPU reserved",
    "gpu_clusterer_mb": "GPU clusterer",
}


def print_profiles(outcome: Outcome, settings: Sequence[Setting], train: bool) -> None:
    documents = outcome.documents
    if not documents:
        return
    work = f"{'a training step' if train else 'prediction'}, {outcome.backend} on {outcome.device}"
    tables = [
        _table(
            "Counts", [{**_label(row), **{name: f"{getattr(row, name):,}" for name in _COUNTS}} for row in documents]
        ),
        _table(f"Seconds and peak MB ({work})", [{**_label(row), **_costs(row)} for row in documents]),
    ]
    if len(settings) > 1:
        rows = [
            {
                "τ1/τ2": f"{row.tau1}/{row.tau2}",
                "evictions": f"{row.evictions:,.1f}",
                "condensations": f"{row.condensations:,.1f}",
                **_costs(row),
            }
            for row in settings
        ]
        tables.append(_table("Means for one document", rows))
    console = Console()
    for table in tables:  # as wide as it needs: a cut figure would be a wrong one
        width = console.measure(table, options=console.options.update_width(10_000)).maximum
        Console(width=width).print(table)


def _label(row: DocumentProfile) -> dict[str, str]:
    limits = {"τ1/τ2": f"{row.tau1}/{row.tau2}"} if row.tau1 else {}
    return {"document": row.name if row.name.isprintable() else ascii(row.name), **limits}


def _costs(row: DocumentProfile | Setting) -> dict[str, str]:
    memory = {f"{_MEMORY[kind]} MB": f"{size:,.0f}" for kind, size in vars(row.memory).items() if size is not None}
    return {**{stage: f"{seconds:.2f}" for stage, seconds in row.seconds.items()}, **memory}


def _table(title: str, rows: Sequence[dict[str, str]]) -> Table:
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for heading in rows[0]:
        table.add_column(heading, justify="left" if heading == "document" else "right")
    for row in rows:
        table.add_row(*map(Text, row.values()))
    return table
