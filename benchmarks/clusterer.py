"""The clusterer against the paper's padded form, on LitBank documents at τ1 = 50, τ2 = 30.

    python benchmarks/clusterer.py litbank/ [--documents 3] [--recipe paper]

Both forms are run in PyTorch with the same weights, on the cache that the gold links give. Cost does not depend on the
values of the weights or of the mention vectors, so those are random. The padded form is run as the paper describes
it: one block for each mention, and one backward pass for the document. Each measurement has a process of its own.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch

from corefcli.config import RECIPES, Recipe
from corefcli.document import Document
from corefcli.meic.clusterer import Clusterer
from corefcli.meic.history import CHUNK_PAIRS
from corefcli.meic.objective import backpropagate_links, gold_history, link_loss
from corefcli.meic.padded import padded_logits
from corefcli.meic.passages import Word
from corefcli.meic.spans import reading_order
from corefcli.profiling.meter import MEGABYTE, Meter
from corefcli.training.corpus import load_corpus

ENCODER_WIDTH = 768


def run(clusterer: Clusterer, recipe: Recipe, document: Document, padded: bool, training: bool) -> None:
    config = RECIPES[recipe][0]
    words = [Word(text, n, 1, False, 0, 0) for n, sentence in enumerate(document.sentences) for text in sentence.words]
    labels = {mention.span: number for number, entity in enumerate(document.entities) for mention in entity.mentions}
    spans = sorted(labels, key=reading_order)
    chunk_pairs = CHUNK_PAIRS if training and not padded else 1
    _, chunks = gold_history(config, words, spans, [labels[span] for span in spans], chunk_pairs)
    mentions = torch.randn(len(spans), clusterer.width, requires_grad=training)
    with torch.set_grad_enabled(training):
        if padded:
            logits = ((padded_logits(clusterer, mentions, *map(torch.from_numpy, c.pairs)), c) for c in chunks)
            losses = [link_loss(found, chunk, config.loss) if training else found for found, chunk in logits]
            if training:
                torch.stack(losses).sum().backward()
            return
        projections = clusterer.project(mentions)
        if training:
            _, gradients = backpropagate_links(clusterer, projections, chunks, config.loss, 1.0)
            torch.autograd.backward(projections, gradients)
        else:
            for chunk in chunks:
                clusterer(*projections, *map(torch.from_numpy, chunk.pairs))


def measure(recipe: Recipe, documents: list[Document], padded: bool, training: bool) -> tuple[float, float]:
    """Seconds for a document, and the peak memory in MB above that of the process at rest."""
    config = RECIPES[recipe][0]
    torch.manual_seed(0)
    clusterer = Clusterer(config, config.width or ENCODER_WIDTH).train(training)
    first = documents[0]
    run(clusterer, recipe, first.with_entities(first.entities[-4:]), padded, training)  # loads PyTorch's kernels
    with Meter([]) as meter:
        at_rest = meter.process_bytes() / MEGABYTE
        began = time.perf_counter()
        for document in documents:
            run(clusterer, recipe, document, padded, training)
    return (time.perf_counter() - began) / len(documents), meter.memory.process_mb - at_rest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("litbank", type=Path)
    parser.add_argument("--documents", type=int, default=3, help="how many dev documents")
    parser.add_argument("--recipe", type=Recipe, default=Recipe.DEFAULT, choices=list(Recipe))
    arguments = parser.parse_args()
    documents = load_corpus(arguments.litbank, None, 0).dev[: arguments.documents]

    results = {}
    for training in (False, True):
        for padded in (False, True):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                results[training, padded] = pool.submit(measure, arguments.recipe, documents, padded, training).result()
    rows = {"prediction, s a document": (False, 0), "training, s a document": (True, 0), "training, peak MB": (True, 1)}
    print("| | padded | fast | ratio |\n|---|---|---|---|")
    ratios = []
    for label, (training, column) in rows.items():
        slow, fast = results[training, True][column], results[training, False][column]
        ratios.append(slow / fast)
        print(f"| {label} | {slow:.2f} | {fast:.2f} | {ratios[-1]:.1f} |")
    return int(min(ratios) < 10)


if __name__ == "__main__":
    raise SystemExit(main())
