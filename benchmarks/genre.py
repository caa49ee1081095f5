"""Fit the weights of `corefcli/language/genre.py` by logistic regression, and test them on each file held out.

python -m benchmarks.genre --fiction litbank.conll novel.txt --other news.conllu
"""

import argparse
from pathlib import Path

import numpy as np

from corefcli.formats.reading import read_documents
from corefcli.language.genre import features

SIZES = (200, 800, 3000)  # words in a sample
MOST_SAMPLES = 40  # of each size, from one file


def samples(path: Path) -> np.ndarray:
    found: dict[int, list[list[float]]] = {size: [] for size in SIZES}
    for document in read_documents(path, may_be_text=True):
        words = [word for sentence in document.sentences for word in sentence.words]
        for size, own in found.items():
            for start in range(0, min(len(words) - 100, 5 * size), size):
                own += [features(words[start : start + size], document.language)][: MOST_SAMPLES - len(own)]
        if all(len(own) == MOST_SAMPLES for own in found.values()):
            break
    return np.array([each for own in found.values() for each in own])


def fit(files: list[tuple[np.ndarray, bool]]) -> np.ndarray:
    """Each file weighs the same within its kind, and the two kinds weigh the same."""
    x = np.concatenate([own for own, _ in files])
    y = np.concatenate([np.full(len(own), float(kind)) for own, kind in files])
    kinds = [kind for _, kind in files]
    share = np.concatenate([np.full(len(own), 1 / len(own) / kinds.count(kind)) for own, kind in files])
    weights, penalty = np.zeros(x.shape[1]), np.diag([0.01] * (x.shape[1] - 1) + [0.0])
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (share * p * (1 - p))) @ x + penalty
        weights -= np.linalg.solve(curvature, x.T @ (share * (p - y)) + penalty @ weights)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for kind in ("--fiction", "--other"):
        parser.add_argument(kind, nargs="+", type=Path, required=True)
    given = parser.parse_args()
    files = {path: (samples(path), path in given.fiction) for path in given.fiction + given.other}
    for path, (own, kind) in files.items():
        weights = fit([each for other, each in files.items() if other != path])
        print(f"{np.mean((own @ weights > 0) == kind):4.0%} right of {len(own):3} in {path.name}")
    print(tuple(round(float(weight), 2) for weight in fit(list(files.values()))))


if __name__ == "__main__":
    main()
