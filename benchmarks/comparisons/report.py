"""Finished runs to Markdown tables and a figure."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.comparisons.plan import CURVES, PLAIN, POLICIES, TABLE_2, TABLE_3, TABLE_4, TABLE_5, Cell, Setting

Results = Mapping[Setting, Sequence[Mapping[str, Any]]]  # one for each seed


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    return "\n".join([f"## {title}\n", lines[0], "|---" * len(header) + "|", *lines[1:]]) + "\n"


def tables(results: Results, costs: Sequence[Sequence[float]]) -> str:
    """Each figure is ours, with the paper's in brackets."""

    def figure(cell: Cell) -> str:
        scores = [result["scores"][cell.eviction] for result in results[cell.setting]]
        spread = f" ± {stdev(scores):.2f}" if len(scores) > 1 else ""
        return f"{mean(scores):.2f}{spread}" + (f" ({cell.published:.2f})" if cell.published else "")

    names = [[row[0].setting.classifier, row[0].setting.limits] for row in TABLE_2]
    scores = [[*name, *map(figure, row)] for name, row in zip(names, TABLE_2, strict=True)]
    scores.append(["transformer, no pair features", PLAIN.setting.limits, "", "", figure(PLAIN)])
    measured = (
        [*name, *(f"{ours:.2f} ({theirs:,.2f})" for ours, theirs in zip(*figures, strict=True))]
        for name, *figures in zip(names, costs, TABLE_3, strict=True)
    )
    stages = ([f"`{row[0].setting.training}`", f"`{row[0].eviction}`", *map(figure, row)] for row in TABLE_4)
    condensing = ([f"`{cell.setting.condense}`", figure(cell)] for cell in TABLE_5)
    first = ["Classifier", "τ1/τ2"]
    return "\n".join(
        [
            _table("Table 2: policies and limits", [*first, *POLICIES.values()], scores),
            _table("Table 3: cost", [*first, "Training, MB", "Prediction, MB", "Prediction, seconds"], measured),
            _table("Table 4: the two stages of SAES", ["`--train-eviction`", "`--eviction`", "50/30", "10/30"], stages),
            _table("Table 5: condensing", ["`--condense`", "50/30"], condensing),
        ]
    )


def draw_curves(results: Results, path: Path) -> None:
    figure = Figure(figsize=(7, 3), layout="constrained")
    panels = dict(zip(("linear", "transformer"), figure.subplots(1, 2, sharey=True), strict=True))
    for cell in CURVES:
        panel, curve = panels[cell.setting.classifier], results[cell.setting][0]["curve"]
        epochs = range(1, len(curve) + 1)
        panel.plot(epochs, curve, marker="o", label=POLICIES[cell.eviction])
        panel.set(title=f"{cell.setting.classifier}, {cell.setting.limits}", xlabel="Epoch", xticks=epochs)
    panels["linear"].set_ylabel("CoNLL F1 on dev")
    panels["linear"].legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "curves"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
