"""The results of `score`, as JSON or as tables."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from corefcli.errors import harmless
from corefcli.scoring import Dataset, MetricScore, Scores
from corefcli.scoring.metrics.counts import Counts, Tally
from corefcli.scoring.settings import Scorer


@dataclass
class Report:
    datasets: dict[str, Dataset]
    signature: str
    by_dataset: bool  # key and response are folders
    per_document: bool
    intervals: dict[str, tuple[float, float]] | None = None
    other: Scores | None = None  # of the response given with --compare
    p_values: dict[str, float] | None = None
    breakdown: dict[str, dict[str, Counts]] = field(default_factory=dict)

    @property
    def scores(self) -> Scores:
        return Scores.macro_average([dataset.scores for dataset in self.datasets.values()])

    @property
    def pooled(self) -> Scores | None:
        """As if all files were one; None where their rules differ."""
        rules, *other_rules = {dataset.rules for dataset in self.datasets.values()}
        return None if other_rules else Tally.total(d.total for d in self.datasets.values()).scores(rules.scorer)

    def documents(self) -> list[tuple[str, str, Scores]]:
        return [
            (name, document.name, document.tally.scores(dataset.rules.scorer))
            for name, dataset in self.datasets.items()
            for document in dataset.documents
        ]


def print_json(report: Report) -> None:
    result = _as_json(report.scores) | {"signature": report.signature}
    if report.by_dataset:
        result["datasets"] = [{"name": name} | _as_json(dataset.scores) for name, dataset in report.datasets.items()]
        result["pooled"] = _as_json(pooled) if (pooled := report.pooled) else None
    if report.per_document:
        result["documents"] = [
            ({"dataset": dataset} if report.by_dataset else {}) | {"name": name} | _as_json(scores)
            for dataset, name, scores in report.documents()
        ]
    if report.intervals:
        result["intervals"] = report.intervals
    if report.other:
        result["comparison"] = _as_json(report.other) | {"p_values": report.p_values}
    if report.breakdown:
        result["breakdown"] = {
            table: {row: _sizes(counts) | _measures(counts.score()) for row, counts in rows.items()}
            for table, rows in report.breakdown.items()
        }
    print(json.dumps(result, indent=2))


def _as_json(scores: Scores) -> dict[str, object]:
    return {"conll": scores.conll, "metrics": {name: _measures(score) for name, score in scores.metrics.items()}}


def _measures(score: MetricScore) -> dict[str, float]:
    return {"recall": score.recall, "precision": score.precision, "f1": score.f1}


def _sizes(counts: Counts) -> dict[str, float]:
    _, key, _, response = counts
    return {"key": key, "response": response}


def print_tables(report: Report) -> None:
    datasets = report.datasets.values()
    has_zeros = any(any(dataset.total.zero) for dataset in datasets)
    names = [name for name in report.scores.metrics if name != "zero" or has_zeros] + ["conll"]
    truncate = all(dataset.rules.scorer is Scorer.CONLL for dataset in datasets)

    def f1_row(label: str, scores: Scores) -> list[str]:
        by_name = scores.by_name()
        return [label, *(_digits(by_name[name], truncate)[2] for name in names)]

    if report.per_document:
        rows = [
            f1_row(f"{dataset}: {name}" if report.by_dataset else name, scores)
            for dataset, name, scores in report.documents()
        ]
        _print_table(["F1 by document", *names], rows)
    if report.by_dataset:
        rows = [f1_row(name, dataset.scores) for name, dataset in report.datasets.items()]
        rows.append(f1_row("macro average", report.scores))
        if pooled := report.pooled:
            rows.append(f1_row("pooled", pooled))
        _print_table(["F1 by dataset", *names], rows)
    for table, counted in report.breakdown.items():
        rows = [[row, *map(str, _sizes(own).values()), *_digits(own.score(), False)] for row, own in counted.items()]
        title = table.replace("_", " ") + " in sentences" * table.endswith("distance")
        _print_table([title, "key", "response", "recall", "precision", "F1"], rows)
    _print_summary(report, names, truncate)
    print(f"signature: {report.signature}")


def _print_summary(report: Report, names: list[str], truncate: bool) -> None:
    header = ["macro average" if report.by_dataset else "metric", "recall", "precision", "F1"]
    scores = report.scores.by_name()
    rows = {name: [name, *_digits(scores[name], truncate)] for name in names}
    rows["conll"][1:3] = "", ""  # it is defined for F1 only
    if report.intervals:
        header.append("95% interval")
        for name, row in rows.items():
            row.append("{:.2f} to {:.2f}".format(*report.intervals[name]))
    if report.other and report.p_values:
        header += "other F1", "difference", "p"
        other = report.other.by_name()
        for name, row in rows.items():
            difference = scores[name].f1 - other[name].f1
            row += _digits(other[name], truncate)[2], f"{difference:+z.2f}", f"{report.p_values[name]:.3g}"
    _print_table(header, list(rows.values()))


def _digits(score: MetricScore, truncate: bool) -> list[str]:
    """scorer.pl cuts after two decimals, and corefud-scorer rounds."""
    return [f"{int(fraction * 10000) / 100 if truncate else fraction * 100:.2f}" for fraction in score.fractions]


def _print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    # Too wide for rich ever to shorten a name or a number to fit.
    console = Console(width=10_000)
    table = Table(box=None, pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left")
    for row in rows:
        table.add_row(
            *(
                Text(harmless(cell).encode(console.encoding, "backslashreplace").decode(console.encoding))
                for cell in row
            )
        )
    with console.capture() as captured:  # rich would turn a closed pipe into a failure of its own
        console.print(table)
    print(captured.get())
