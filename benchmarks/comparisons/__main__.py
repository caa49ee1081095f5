import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from safetensors.torch import load_file

from benchmarks import comparisons
from benchmarks.comparisons.costs import measure
from benchmarks.comparisons.plan import CURVES, TABLE_2, Setting, evictions_by_setting, is_main
from benchmarks.comparisons.report import draw_curves, tables
from benchmarks.comparisons.runs import Bench, save
from corefcli.checkpoint.files import write_json
from corefcli.config import EncoderConfig
from corefcli.training.data.corpus import digest, load_corpus


def run(bench: Bench, setting: Setting, evictions: list[str], seed: int, epochs: int, path: Path) -> dict[str, Any]:
    """The scores are the last epoch's, so nothing is chosen on dev."""
    if not path.exists():
        trainer = bench.start(setting, seed, epochs)
        network, curve = trainer.network, []
        drawn = seed == 0 and any(cell.setting == setting for cell in CURVES)
        for step in range(trainer.total_steps):
            if drawn and step and step % trainer.epoch_steps == 0:
                curve.append(bench.score(network, evictions[0]))
            trainer.take_step(step)
        scores = {eviction: bench.score(network, eviction) for eviction in evictions}
        heads = {name: weight for name, weight in network.trained_weights().items() if "extractor" not in name}
        save(heads, path.with_suffix(".safetensors"))
        write_json(path, {"scores": scores, "curve": [*curve, scores[evictions[0]]]})
        print(path.stem, *(f"{name} {score:.2f}" for name, score in scores.items()), file=sys.stderr, flush=True)
    return json.loads(path.read_text())


def main(command: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=comparisons.__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("litbank", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--encoder", default="FacebookAI/roberta-base")
    parser.add_argument("--layers", type=int, default=6)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args(command)
    corpus, layers, epochs = load_corpus(arguments.litbank, None, 0), arguments.layers, arguments.epochs
    folder = arguments.out / f"{Path(arguments.encoder).name}-{layers}-{digest([corpus])}"
    folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(corpus, EncoderConfig(arguments.encoder, layers, layers, mixed_layers=3, standardized=True), folder)

    def path_of(setting: Setting, seed: int) -> Path:
        return folder / ("-".join(map(str, setting)) + f"-epochs{epochs}-seed{seed}.json")

    results: dict[Setting, list[dict[str, Any]]] = {}
    for seed in range(arguments.seeds):
        for setting, evictions in evictions_by_setting().items():
            if seed == 0 or is_main(setting):
                results.setdefault(setting, []).append(
                    run(bench, setting, evictions, seed, epochs, path_of(setting, seed))
                )
    costs = []
    for *_, cell in TABLE_2:
        trainer = bench.start(cell.setting, 0, epochs)
        trainer.network.load_state_dict(load_file(path_of(cell.setting, 0).with_suffix(".safetensors")), strict=False)
        costs.append(measure(bench, trainer, cell.eviction))
    (arguments.out / "tables.md").write_text(tables(results, costs), encoding="utf-8")
    draw_curves(results, arguments.out / "curves.svg")


if __name__ == "__main__":
    main()
