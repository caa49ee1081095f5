"""Words a second and peak memory of `corefcli predict` on many short records, against the same words as one text.

    python benchmarks/records.py david_copperfield.txt [--records 10000] [--model small]

A record is two sentences of the book. All runs follow one dataset's conventions, so that they find alike mentions.
Linux and macOS only.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

SENTENCES = 2


def predict(source: Path, model: str, piped: bool = False) -> tuple[float, float]:
    """Seconds, and the process's peak resident memory in MB."""
    command = [sys.executable, "-m", "corefcli", "predict", "-" if piped else source, "--model", model]
    began = time.perf_counter()
    with (
        subprocess.Popen(["cat", source if piped else os.devnull], stdout=subprocess.PIPE) as cat,
        subprocess.Popen([*command, "--dataset", "gum"], stdin=cat.stdout, stdout=subprocess.DEVNULL) as process,
    ):
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"predict failed on {source}")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--model", default="large")
    arguments = parser.parse_args()
    sentences = re.split(r"(?<=[.!?]) ", " ".join(arguments.book.read_text("utf-8").split()))
    texts = [" ".join(sentences[start : start + SENTENCES]) for start in range(0, len(sentences), SENTENCES)]
    texts = list(islice(cycle(texts), arguments.records))
    tenth, results = arguments.records // 10, []
    print("| | Words | Words a second | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        (prose := Path(name, "book.txt")).write_text("She warms the cache.")
        predict(prose, arguments.model)
        for count, as_records in ((arguments.records, False), (tenth, True), (arguments.records, True)):
            source, own = Path(name, "records.jsonl") if as_records else prose, texts[:count]
            lines = (json.dumps({"text": text}) if as_records else text + "\n" for text in own)
            source.write_text("\n".join(lines) + "\n", "utf-8")
            (seconds, memory), words = predict(source, arguments.model, as_records), len(" ".join(own).split())
            label = f"{count:,} records, " + ("from a pipe" if as_records else "as one text")
            print(f"| {label} | {words:,} | {words / seconds:,.0f} | {memory:.0f} |", flush=True)
            results.append((words / seconds, memory))
    (text_speed, _), (_, few_memory), (speed, memory) = results
    print(
        f"\nRecords run at {speed / text_speed:.0%} of the text's speed. Memory grows {memory / few_memory:.2f} times."
    )
    return int(speed < 0.8 * text_speed or memory > 1.15 * few_memory)


if __name__ == "__main__":
    raise SystemExit(main())
