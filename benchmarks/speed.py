"""The whole of `corefcli predict` against its own encoder, the fp32 encoder, and the import of transformers.

    python benchmarks/speed.py alices_adventures_in_wonderland.txt [--model base]

`predict` is timed as a process, from start to exit. The two encoders are timed bare: already loaded, on the same
windows, already cut. The int8 one is run as `predict` runs it, on all cores, but with nothing else to do.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import torch
import transformers

from corefcli.checkpoint.bundled import BUNDLED
from corefcli.checkpoint.folder import read_config
from corefcli.config import Backend
from corefcli.formats.reading import read_documents
from corefcli.meic.text.passages import cut_passages
from corefcli.pipeline.loading import load_engine

PARAGRAPH = Path(__file__).parent.parent / "fixtures" / "paragraph.txt"


def seconds(works: list[Callable[[], object]], rounds: int) -> list[float]:
    """The best time of each. They take turns, so that a change in the machine's speed meets them all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, own in zip(works, times, strict=True):
            began = time.perf_counter()
            work()
            own.append(time.perf_counter() - began)
    return [min(own) for own in times]


def python(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("--model", choices=BUNDLED, default="large")
    parser.add_argument("--rounds", type=int, default=3, help="the best counts")
    arguments = parser.parse_args()
    model_folder = BUNDLED[arguments.model]
    config = read_config(model_folder)
    engine = load_engine(model_folder, config, backend=Backend.ONNX)
    passages = [
        passage
        for text in read_documents(arguments.book, may_be_text=True)
        for passage in cut_passages(text.sentences, engine.splitter, config.encoder.window, config.features)
    ]
    transformers.utils.logging.set_verbosity_error()
    transformers.utils.logging.disable_progress_bar()
    model = transformers.AutoModel.from_pretrained(config.encoder.name, num_hidden_layers=config.encoder.layers).eval()

    @torch.inference_mode()
    def forward() -> None:
        for passage in passages:
            for window in passage.windows:
                model(torch.from_numpy(window.pieces)[None])

    with tempfile.TemporaryDirectory() as folder:

        def predict(source: Path) -> None:
            target = Path(folder, "out.jsonl")
            python("-m", "corefcli", "predict", source, target, "--model", model_folder, "--backend", "onnx")

        works = [
            forward,
            lambda: predict(arguments.book),
            lambda: deque(engine.encode(passages), 0),
            lambda: predict(PARAGRAPH),
            lambda: python("-c", "from transformers import RobertaModel"),
        ]
        fp32, whole, int8, paragraph, importing = seconds(works, arguments.rounds)

    words = sum(len(passage.words) for passage in passages)
    print(f"{words:,} words and marks in {len(passages)} passages: {words / whole:,.0f} a second.\n")
    print("| | seconds | ratio |\n|---|---|---|")
    print(f"| predict, the book | {whole:.1f} | |")
    print(f"| bare fp32 forward pass | {fp32:.1f} | predict is {fp32 / whole:.2f} times as fast |")
    print(f"| bare int8 encoder | {int8:.1f} | predict takes {whole / int8:.2f} times as long |")
    print(f"| predict, one paragraph | {paragraph:.2f} | |")
    print(
        f"| importing a transformers model | {importing:.2f} | the paragraph takes {paragraph / importing:.2f} of it |"
    )
    return int(fp32 / whole < 1.5 or whole / int8 > 1.3 or paragraph / importing >= 0.5)


if __name__ == "__main__":
    raise SystemExit(main())
