"""The clusterer against the paper's padded form, on LitBank documents at τ1 = 50, τ2 = 30.

    python -m benchmarks.clusterer litbank/ [--documents 3]

Both forms are run in PyTorch with the same weights, on the cache that the gold links give. Cost does not depend on the
values of the weights or of the mention vectors, so those are random. The padded form is run as the paper describes
it: one block for each mention, and one backward pass for the document. Each measurement has a process of its own.
One row has the bundled base model's int8 export as the fast form. The padded form needs about 8 GB to train.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import torch

from benchmarks.padded import padded_logits
from corefcli.checkpoint.bundled import BASE
from corefcli.checkpoint.folder import read_config
from corefcli.config import Backend, Recipe, System
from corefcli.document import Document
from corefcli.meic.engine import Engine
from corefcli.meic.learning.history import BATCH_PAIRS
from corefcli.meic.learning.links import backpropagate_links, link_loss
from corefcli.meic.learning.objective import gold_history
from corefcli.meic.network.clusterer import Clusterer
from corefcli.meic.text.dialogue import Role
from corefcli.meic.text.passages import Word
from corefcli.meic.text.spans import Site, reading_order
from corefcli.pipeline.loading import load_engine
from corefcli.profiling.meter import MEGABYTE, Meter
from corefcli.training.data.corpus import load_corpus
from corefcli.training.options import recipe_for

ENCODER_WIDTH = 768
LEAST_RATIO = 10
# Label, recipe, fast form, training, and seconds (0) or memory (1).
ROWS = [
    ("training, s a document", Recipe.DEFAULT, "fast", True, 0),
    ("training, peak MB", Recipe.DEFAULT, "fast", True, 1),
    ("prediction, s a document", Recipe.DEFAULT, "fast", False, 0),
    ("the same, the fast form in ONNX Runtime", Recipe.DEFAULT, "onnx", False, 0),
    ("prediction at the paper's width, s a document", Recipe.PAPER, "fast", False, 0),
]


def run(clusterer: Clusterer, engine: Engine | None, recipe: Recipe, document: Document, form: str) -> None:
    config, training = recipe_for(System.MEIC_DT, recipe)[0], clusterer.training
    words = [Word(text, n, 1, False, 0, 0) for n, sentence in enumerate(document.sentences) for text in sentence.words]
    labels = {
        Site(*mention.span): number for number, entity in enumerate(document.entities) for mention in entity.mentions
    }
    spans = dict.fromkeys(sorted(labels, key=reading_order), Role.NARRATED)
    batch_pairs = BATCH_PAIRS if training and form == "fast" else 1
    _, chunks = gold_history(config, words, spans, labels, batch_pairs=batch_pairs)
    mentions = torch.randn(len(spans), clusterer.width, requires_grad=training)
    with torch.set_grad_enabled(training):
        if form == "padded":
            logits = ((padded_logits(clusterer, mentions, *map(torch.from_numpy, c.pairs)), c) for c in chunks)
            losses = [link_loss(found, chunk, config.loss) if training else found for found, chunk in logits]
            if training:
                torch.stack(losses).sum().backward()
            return
        queries, memories = clusterer.project(mentions)
        if training:
            _, gradients = backpropagate_links(clusterer, (queries, memories), chunks, config.loss, 1.0)
            torch.autograd.backward((queries, memories), gradients)
            return
        for chunk in chunks:
            own = queries[chunk.pairs.row_mention[0]][None]
            if engine:
                engine.link(own.numpy(), memories.numpy(), chunk.pairs)
            else:
                clusterer(own, memories, *map(torch.from_numpy, chunk.pairs))


def measure(recipe: Recipe, documents: list[Document], form: str, training: bool) -> tuple[float, float]:
    """Seconds for a document, and the peak memory in MB above that of the process at rest."""
    config = recipe_for(System.MEIC_DT, recipe)[0]
    torch.manual_seed(0)
    clusterer = Clusterer(config, config.width or ENCODER_WIDTH).train(training)
    engine = load_engine(BASE, read_config(BASE), backend=Backend.ONNX) if form == "onnx" else None
    first = documents[0]
    run(clusterer, engine, recipe, first.with_entities(first.entities[-4:]), form)  # loads the kernels
    with Meter([]) as meter:
        at_rest = meter.process_bytes() / MEGABYTE
        began = time.perf_counter()
        for document in documents:
            run(clusterer, engine, recipe, document, form)
    return (time.perf_counter() - began) / len(documents), meter.memory.process_mb - at_rest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("litbank", type=Path)
    parser.add_argument("--documents", type=int, default=3, help="how many dev documents")
    arguments = parser.parse_args()
    documents = load_corpus(arguments.litbank, None, 0).dev[: arguments.documents]

    @cache
    def apart(recipe: Recipe, form: str, training: bool) -> tuple[float, float]:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(measure, recipe, documents, form, training).result()

    print("| | padded | fast | ratio |\n|---|---|---|---|")
    met = True
    for label, recipe, form, training, column in ROWS:
        slow, fast = (apart(recipe, each, training)[column] for each in ("padded", form))
        print(f"| {label} | {slow:.2f} | {fast:.2f} | {slow / fast:.1f} |", flush=True)
        met &= slow / fast >= LEAST_RATIO
    return int(not met)


if __name__ == "__main__":
    raise SystemExit(main())
