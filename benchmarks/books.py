"""Peak memory and time of `corefcli predict` as one document grows, each run in a process of its own.

    python benchmarks/books.py david_copperfield.txt [--words 25000 250000] [--suffix .conllu] [--whole] [--model large]

Lengths count the words between white space. With another suffix the text is first converted to that format, which is
then both the input and the output. Linux and macOS only.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

PROGRAM = [sys.executable, "-m", "corefcli"]


def predict(source: Path, target: Path, model: str) -> tuple[float, float]:
    """Seconds, and the process's peak resident memory in MB."""
    began = time.perf_counter()
    with subprocess.Popen([*PROGRAM, "predict", source, target, "--model", model]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"predict failed on {source}")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("--words", type=int, nargs=2, default=[25_000, 250_000])
    parser.add_argument("--suffix", default=".txt", choices=[".txt", ".conll", ".conllu", ".jsonl"])
    parser.add_argument("--model", default="base")
    parser.add_argument("--whole", action="store_true", help="also run the whole book")
    arguments = parser.parse_args()
    text = arguments.book.read_text(encoding="utf-8")

    results = []
    print("| words | seconds | peak MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        prose, source = Path(name, "book.txt"), Path(name, "book" + arguments.suffix)
        target = Path(name, "out" + arguments.suffix.replace(".txt", ".jsonl"))
        prose.write_text("She warms the cache.")
        predict(prose, target, arguments.model)
        whole = [sum(1 for _ in re.finditer(r"\S+", text))] if arguments.whole else []
        for words in arguments.words + whole:
            prose.write_text(text[: max(m.end() for m in islice(re.finditer(r"\S+", text), words))], encoding="utf-8")
            if source != prose:
                subprocess.run([*PROGRAM, "convert", prose, source], check=True)
            results.append(predict(source, target, arguments.model))
            print(f"| {words:,} | {results[-1][0]:.1f} | {results[-1][1]:.0f} |", flush=True)
    seconds, memory = (long / short for short, long in zip(*results[:2], strict=True))
    print(f"\nTime grows {seconds:.2f} times and memory {memory:.3f} times.")
    return int(seconds > 1.05 * arguments.words[1] / arguments.words[0] or memory > 1.15 or results[-1][1] > 1500)


if __name__ == "__main__":
    raise SystemExit(main())
