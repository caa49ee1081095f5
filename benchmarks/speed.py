"""The whole of `corefcli predict` with each bundled model, on the first 30,000 words of a novel.

    python benchmarks/speed.py pride_and_prejudice.txt [--before CHECKOUT] [--fcoref PYTHON]

Each is timed as a process, from start to exit, with a warm cache. Start-up is the time for a paragraph. The encoder is
timed bare, on all cores, with its windows already cut. CHECKOUT is another version of corefcli, which runs its models
of the same names. PYTHON is the interpreter of an environment that has fastcoref.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from corefcli.checkpoint.bundled import BUNDLED
from corefcli.checkpoint.folder import read_config
from corefcli.config import Backend
from corefcli.formats.reading import read_documents
from corefcli.meic.text.passages import cut_passages
from corefcli.pipeline.loading import load_engine

HERE = Path(__file__).resolve().parent
PARAGRAPH = HERE.parent / "fixtures" / "paragraph.txt"


def best_seconds(works: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """They take turns, so that a change in the machine's speed meets them all."""
    best = dict.fromkeys(works, float("inf"))
    for _ in range(rounds):
        for name, work in works.items():
            began = time.perf_counter()
            work()
            best[name] = min(best[name], time.perf_counter() - began)
    return best


def predict(source: Path, *options: str, checkout: Path = HERE.parent) -> None:
    command = [sys.executable, "-m", "corefcli", "predict", source, "--device", "cpu", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=checkout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("--words", type=int, default=30_000)
    parser.add_argument("--models", nargs="+", choices=BUNDLED, default=["large", "base", "small"])
    parser.add_argument("--before", type=Path, metavar="CHECKOUT")
    parser.add_argument("--fcoref", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=1, help="the best counts")
    arguments = parser.parse_args()
    text = arguments.book.read_text("utf-8")
    *_, last = islice(re.finditer(r"\S+", text), arguments.words)
    count = len(text[: last.end()].split())

    with tempfile.TemporaryDirectory() as name:
        (book := Path(name, "book.txt")).write_text(text[: last.end()], "utf-8")
        (document,) = read_documents(book, may_be_text=True)
        works: dict[str, Callable[[], object]] = {}
        for model in arguments.models:
            config = read_config(BUNDLED[model])
            engine = load_engine(BUNDLED[model], config, backend=Backend.ONNX)
            passages = list(cut_passages(document.sentences, engine.splitter, config.encoder.window))
            works[model] = partial(predict, book, "--model", model)
            works[f"{model} start"] = partial(predict, PARAGRAPH, "--model", model)
            works[f"{model} encoder"] = partial(
                lambda own, cut: deque((wait() for wait in list(map(own.submit, cut))), 0), engine, passages
            )
            if arguments.before:
                predict(PARAGRAPH, "--model", model, checkout=arguments.before)
                works[f"{model} before"] = partial(predict, book, "--model", model, checkout=arguments.before)
        if arguments.fcoref:
            peer, words = [arguments.fcoref, HERE / "fcoref.py", Path(name, "fcoref")], Path(name, "words.json")
            words.write_text(json.dumps([word for sentence in document.sentences for word in sentence.words]))
            subprocess.run(peer, check=True)
            works["FCoref"] = partial(subprocess.run, [*peer, words], check=True)
        seconds = best_seconds(works, arguments.rounds)

    header = ["", "Seconds", "Words a second", "Start-up", "The rest, against its encoder"]
    header += ["Against before"] * bool(arguments.before) + ["Against FCoref"] * bool(arguments.fcoref)
    rows = [header, ["---"] * len(header)]
    for name in arguments.models:
        own, start = seconds[name], seconds[f"{name} start"]
        figures = [start, (own - start) / seconds[f"{name} encoder"]]
        figures += [seconds[other] / own for other in (f"{name} before", "FCoref") if other in seconds]
        rows.append([name, f"{own:.1f}", f"{count / own:,.0f}", *(f"{each:.2f}" for each in figures)])
    if peer_seconds := seconds.get("FCoref"):
        rows.append(["FCoref", f"{peer_seconds:.1f}", f"{count / peer_seconds:,.0f}", *[""] * (len(header) - 3)])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
