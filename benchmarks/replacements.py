"""Learns the probability of a replacement in resolved text from the default model's mistakes, and calibrates it.

    python -m benchmarks.replacements --unseen tne.jsonl --seen gum-train.conllu litbank-train.conll --dev dev/*

The model errs less on the text that it was trained on, so --seen text has a weight of its own, which is then dropped.
Only the scale and the offset are set on --dev, whose files are each reported.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.cached import task_for
from corefcli.chunks import Chunk
from corefcli.document import Document
from corefcli.formats.reading import read_documents
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.stages import finish
from corefcli.render.resolved.confidence import DOUBT, SURE, WEIGHTS
from corefcli.render.resolved.options import Occurrence, OptionFinder
from corefcli.render.surface import Surface
from corefcli.training.data.litbank import with_layers

Rows = list[tuple[dict[str, float], bool]]


def occurrences(chunk: Chunk) -> Iterator[Occurrence]:
    for read in OptionFinder(chunk.table()).read(chunk, Surface(chunk.document, show_empty_nodes=False)):
        yield from read.occurrences


def judged(key: Document, cache: Path) -> Iterator[tuple[dict[str, float], bool]]:
    """An option is right if its main word is that of a phrase in the same entity of the key."""
    gold = list(occurrences(Chunk(key)))
    heads: dict[str, set[str]] = {each.entity.id: set() for each in gold}
    for each in gold:
        if phrase := each.phrase:
            heads[each.entity.id] |= {phrase.head, *phrase.text.lower().split()[: 3 * phrase.is_name]}
    owners = {each.characters: each.entity.id for each in gold}
    is_partial = key.layout is not None  # a pronoun that is not marked may still refer
    response = finish(task_for(SpooledDocument(Chunk(replace(key, entities=()))), cache))
    for each in occurrences(response):
        if each.characters in owners or not is_partial:
            for source, features in each.options:
                yield features, source.phrase.head in heads.get(owners.get(each.characters, ""), ())


def rows_of(path: Path, words: int, cache: Path) -> Rows:
    """From documents that are spread through the file."""
    documents = [with_layers(each) for each in read_documents(path)]
    step = max(1, round(sum(each.word_count for each in documents) / words))
    return [row for key in documents[::step] for row in judged(key, cache)]


def fit(x: np.ndarray, y: np.ndarray, links: np.ndarray, penalty: float) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        rest = expit(x @ weights)
        p = np.clip(links * rest, 1e-9, 1 - 1e-9)
        total = -np.log(np.where(y, p, 1 - p)).sum() + penalty * weights[1:] @ weights[1:]
        return total, x.T @ ((p - y) / (1 - p) * (1 - rest)) + 2 * penalty * np.r_[0, weights[1:]]

    return minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("--unseen", "--seen", "--dev"):
        parser.add_argument(name, type=Path, nargs="+", required=True)
    parser.add_argument("--words", type=int, default=45_000, help="about so many are taken from each file")
    parser.add_argument("--cache", type=Path, default=Path("build/decisions"))
    given = parser.parse_args()
    train = [row for path in given.unseen for row in rows_of(path, given.words, given.cache)]
    train += [(x | {"seen": 1}, y) for path in given.seen for x, y in rows_of(path, given.words, given.cache)]
    dev = {path.name: rows_of(path, given.words, given.cache) for path in given.dev}
    names = list(dict.fromkeys(name for features, _ in train for name in features))

    def arrays(rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        x = np.array([[features.get(name, 0) for name in names] for features, _ in rows], float)
        return x, np.array([y for _, y in rows]), 1 - x[:, names.index(DOUBT)]

    weights = fit(*arrays(train), 10)
    x, y, links = arrays(pooled := [row for rows in dev.values() for row in rows])
    offset, scale = fit(np.c_[np.ones(len(y)), x @ weights], y, links, 0)
    weights = scale * weights + offset * np.eye(len(names))[names.index("bias")]
    learnt = {name: round(weight, 3) for name, weight in zip(names, weights, strict=True) if name != "seen"}
    WEIGHTS.write_text(json.dumps(learnt, indent=1) + "\n")
    print(f"{len(train):,} options to learn from")
    for name, rows in (dev | {"all": pooled}).items():
        x, y, links = arrays(rows)
        p = links * expit(x @ weights)
        bins = {f"near {at}": abs(p - at) <= 0.05 for at in (0.6, 0.8, 0.95)} | {"by default": p >= SURE}
        print(name, *(f"{label}: {100 * y[own].mean():.0f}% of {own.sum()}" for label, own in bins.items()), sep="; ")


if __name__ == "__main__":
    main()
