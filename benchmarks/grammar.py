"""Learns the classifiers of corefcli/language/english/tagging.py, and prints their accuracy on held-out text.

    python -m benchmarks.grammar gum-train.conllu gum-dev.conllu raw/*.jsonl.gz novels/*.txt.gz

Tags are learnt from GUM's. The rest needs no annotation: "his" and "him" show where "her" is an owner, and "he has" and
"he is" what "he's" stands for.
"""

import gzip
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

from corefcli.files.lines import read_fragments
from corefcli.language.english.tagging import SCALE, WEIGHTS, Tag, context_features, tag_features

Examples = list[tuple[Sequence[str], int]]

_WORD = re.compile(r"n['’]t|['’]\w+|\w+?(?=n['’]t)|\w+(?:-\w+)*|\S")
_CUES = {
    "owner": (r"\b(?:him|me|them)\b", r"\b(?:his|my|their)\b"),
    "has": (r"\b(?:[Ss]?[Hh]e|[Ii]t) is\b", r"\b(?:[Ss]?[Hh]e|[Ii]t) has\b"),
    "had": (r"\b(?:[Ss]?[Hh]e|[Tt]hey|[Ii]t) would\b", r"\b(?:[Ss]?[Hh]e|[Tt]hey|[Ii]t) had\b"),
}


def tagged(path: Path) -> Examples:
    numbers = {name: number for number, own in enumerate(Tag) for name in own.split()}
    examples: Examples = []
    for block in "".join(read_fragments(path, "utf-8")).split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
        labels = (numbers.get(row[4], len(Tag) - 1) for row in rows)
        examples += zip(tag_features([row[1] for row in rows]), labels, strict=True)
    return examples


def cued(text: str, task: str) -> Iterator[tuple[Sequence[str], int]]:
    for label, cue in enumerate(_CUES[task]):
        for found in re.finditer(cue, text):
            before = _WORD.findall(text[max(0, found.start() - 30) : found.start()]) if task == "owner" else []
            after = _WORD.findall(text[found.end() : found.end() + 45].lower())
            if after and after[0][0].isalnum():
                yield context_features(before, after), label


def learn(train: Examples, dev: Examples, classes: int, least: int) -> dict[str, list[int]]:
    """Logistic regression. With two classes, only the second has weights."""
    counts = Counter(feature for features, _ in train for feature in features)
    index = {feature: n for n, feature in enumerate(feature for feature, count in counts.items() if count >= least)}

    def matrix(examples: Examples) -> tuple[csr_matrix, np.ndarray]:
        rows = [[index[each] for each in features if each in index] for features, _ in examples]
        ends = np.cumsum([0, *map(len, rows)])
        x = csr_matrix((np.ones(ends[-1], "f"), np.concatenate(rows), ends), (len(rows), len(index)))
        return x, np.array([label for _, label in examples])

    x, y = matrix(train)
    steps = 1 / np.sqrt(np.asarray(x.sum(0)).T + 5)  # rare and common features then converge alike

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, classes) * steps
        logs = log_softmax(x @ weights.astype("f"), 1)
        errors = np.exp(logs)
        errors[np.arange(len(y)), y] -= 1
        total = -logs[np.arange(len(y)), y].sum(dtype="d") + 0.3 * (weights**2).sum()
        return total, ((x.T @ errors + 0.6 * weights) * steps).ravel()

    found = minimize(loss, np.zeros(len(index) * classes), jac=True, method="L-BFGS-B", options={"maxiter": 45})
    weights = found.x.reshape(-1, classes) * steps
    x, y = matrix(dev)
    print(
        f"{100 * np.mean((x @ weights).argmax(1) == y):.1f}% of {len(y):,} held-out examples; {len(train):,} to learn"
    )
    weights = np.round(SCALE * (weights[:, 1:] - weights[:, :1] if classes == 2 else weights)).astype(int)
    kept = (each for each, n in index.items() if np.abs(weights[n]).max() > 1 or each.startswith("cx ") or not each)
    return {feature: weights[index[feature]].tolist() for feature in kept}


def main(train: Path, dev: Path, *texts: Path) -> None:
    learnt = {"tags": learn(tagged(train), tagged(dev), len(Tag), 2)}
    text = "\n".join("".join(read_fragments(path, "utf-8")) for path in texts).replace("\\n", " ")
    for task in _CUES:
        examples = list(cued(text, task))
        learnt[task] = learn([each for n, each in enumerate(examples) if n % 20], examples[::20], 2, 3)
    WEIGHTS.write_bytes(gzip.compress(json.dumps(learnt, separators=",:", sort_keys=True).encode(), mtime=0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
