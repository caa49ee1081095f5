"""A picture of memory and cache use along each document."""

import io
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from corefcli.errors import CorefError
from corefcli.files.output import replace_file
from corefcli.profiling.report import DocumentProfile, Sample

_SUFFIXES = (".png", ".svg", ".pdf")
_PANELS = {
    "process_mb": "process memory (MB)",
    "cached_entities": "cached entities",
    "cached_mentions": "cached mentions",
}
_MOST_LABELS = 10


def check_plot(path: Path) -> None:
    """Refuse before the work, not after it."""
    if find_spec("matplotlib") is None:
        raise CorefError("--plot needs matplotlib; run `pip install matplotlib`")
    if path.suffix.lower() not in _SUFFIXES:
        raise CorefError(f"--plot cannot write {path}; end the name in one of {', '.join(_SUFFIXES)}")
    if not path.parent.is_dir():
        raise CorefError(f"--plot cannot write {path}: there is no folder {path.parent}")


def draw(path: Path, lines: Sequence[tuple[DocumentProfile, Sequence[Sample]]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 7), layout="constrained")
    panels = figure.subplots(len(_PANELS), sharex=True)
    for panel, (field, label) in zip(panels, _PANELS.items(), strict=True):
        for _, samples in lines:
            values = [getattr(sample, field) for sample in samples]
            panel.plot([sample.words for sample in samples], values, marker="." if len(samples) < 50 else "")
        panel.set_ylabel(label)
        panel.set_ylim(0, panel.get_ylim()[1] * 1.1)
    panels[-1].set_xlabel("words read")
    if 0 < len(lines) <= _MOST_LABELS:
        labels = [f"τ = {own.tau1}/{own.tau2}: " * bool(own.tau1) + own.name[:60] for own, _ in lines]
        for text in panels[0].legend(labels, loc="lower right").get_texts():
            text.set_parse_math(False)
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower())
    replace_file(path, image.getvalue())
