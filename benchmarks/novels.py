"""How well characters and speakers hold together over whole novels, by the Project Dialogism Novel Corpus.

    python benchmarks/novels.py pdnc/ [--keep results/] [OPTION OF predict ...]

Each novel is a folder with novel_text.txt, character_info.csv and quotation_info.csv. Characters are paired one to one
with entities, so that most mentions agree. `names` is the share of a character's listed names that are in its entity.
`all` also counts "I" and the labelled mentions in quotations. `speakers` is the share of quotations with the right
speaker. The last column is `names` after `convert --cast` with the corpus's own list of characters.
"""

import argparse
import ast
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment

from corefcli.files.lines import read_fragments

PROGRAM = [sys.executable, "-m", "corefcli"]
TARGETS = (83, 96, 85, 98)
ENDS_IN_NAME = re.compile(r"(\b(?:Mrs?|Dr|St|M|Mlle|Mme)\.?|\b(?:Miss|Lady|Sir|Lord)|[a-z,;]\s+[A-Z][a-z]+)\s+$")


def table(folder: Path, name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(read_fragments(next(folder.glob(name + "*")), "utf-8")))


class Key:
    def __init__(self, folder: Path) -> None:
        self.text = (folder / "novel_text.txt").read_text("utf-8")
        rows = table(folder, "character_info.csv")
        self.cast = {row["Main Name"]: {row["Main Name"], *ast.literal_eval(row["Aliases"])} for row in rows}
        uses = Counter(alias for aliases in self.cast.values() for alias in aliases)
        self._owners = {alias: name for name, aliases in self.cast.items() for alias in aliases if uses[alias] == 1}
        self.mentions: dict[tuple[int, ...], str] = {}
        self.quotations: list[tuple[int, str]] = []
        for row in table(folder, "quotation_info.csv"):
            self._add_quotation(row)
        self.names = self._find_names([alias for alias in uses if not re.match(r"[^A-Z]|(The|An?|That) ", alias)])
        self.mentions |= self.names

    def _add_quotation(self, row: dict[str, str]) -> None:
        columns = ("quoteByteSpans", "mentionSpansList", "mentionEntitiesList")
        parts, spans, meanings = (ast.literal_eval(row[column]) for column in columns)
        for own_spans, own_meanings in zip(spans, meanings, strict=False):
            for span, meant in zip(own_spans, own_meanings, strict=False):
                if len(meant) == 1 and meant[0] in self._owners:
                    self.mentions[tuple(span)] = self._owners[meant[0]]
        if not (speaker := self._owners.get(row["speaker"], "_")).startswith("_"):
            self.quotations.append((sum(parts[0]) // 2, speaker))
            for part in parts:
                for word in re.compile(r"\b(I|[Mm](e|y|yself))\b").finditer(self.text, *part):
                    self.mentions[word.span()] = speaker

    def _find_names(self, aliases: list[str]) -> dict[tuple[int, ...], str]:
        longest_first = (re.escape(alias).replace("\\ ", r"\s+") for alias in sorted(aliases, key=len, reverse=True))
        return {
            found.span(): owner
            for found in re.finditer(rf"\b(?:{'|'.join(longest_first)})\b", self.text)
            if (owner := self._owners.get(" ".join(found[0].split())))
            and not ENDS_IN_NAME.search(self.text[max(found.start() - 24, 0) : found.start()])
            and not re.match(r"\s[A-Z][a-z]", self.text[found.end() : found.end() + 3])
        }


def measure(key: Key, result: Path) -> tuple[float, float, float]:
    record = json.loads(result.read_text("utf-8"))
    found = [(start, end, entity) for entity, own in enumerate(record["char_clusters"]) for start, end in own]
    starts, ends, entities = np.array(sorted(found, key=lambda each: each[1] - each[0])).T

    def entity_at(start: int, end: int) -> int:
        """That of the shortest mention around the span with the same end, or else the same start."""
        fitting = [*entities[(ends == end) & (starts <= start)], *entities[(starts == start) & (ends >= end)]]
        return fitting[0] if fitting else -1

    given = {span: entity_at(*span) for span in key.mentions}
    characters, counts = list(key.cast), np.zeros((len(key.cast), len(record["clusters"]) + 1))
    for span, entity in given.items():
        counts[characters.index(key.mentions[span]), entity] += entity >= 0
    pairs = zip(*linear_sum_assignment(counts, maximize=True), strict=True)
    paired = {characters[row]: entity for row, entity in pairs if counts[row, entity]}

    def speaker_at(place: int) -> int | None:
        around = (each for each in record.get("quotations", ()) if each["start_char"] <= place < each["end_char"])
        return next((each["speaker"] for each in around), None)

    return (
        100 * fmean(given[span] == paired.get(name) for span, name in key.mentions.items()),
        100 * fmean(given[span] == paired.get(name) for span, name in key.names.items()),
        100 * fmean(speaker_at(place) == paired.get(name, -1) for place, name in key.quotations),
    )


def figures(novel: Path, folder: Path, options: list[str]) -> list[float]:
    key = Key(novel)
    result, cast, corrected = (folder / (novel.name + end) for end in (".jsonl", ".csv", "-corrected.jsonl"))
    subprocess.run([*PROGRAM, "predict", novel / "novel_text.txt", result, "--resume", *options], check=True)
    with cast.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "aliases"), *((name, ";".join(own)) for name, own in key.cast.items())])
    subprocess.run([*PROGRAM, "convert", result, corrected, "--cast", cast], check=True, stderr=subprocess.DEVNULL)
    return [*measure(key, result), measure(key, corrected)[1]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the results, in which finished ones are reused")
    arguments, options = parser.parse_known_args()
    rows = {}
    with tempfile.TemporaryDirectory() as temporary:
        (folder := arguments.keep or Path(temporary)).mkdir(exist_ok=True)
        for text in sorted(arguments.corpus.glob("*/novel_text.txt")):
            rows[text.parent.name] = figures(text.parent, folder, options)
    means = rows["Mean"] = [fmean(column) for column in zip(*rows.values(), strict=True)]
    print("| Novel | `all` | `names` | `speakers` | `names`, with the right cast |\n|---|---|---|---|---|")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in row)} |")
    return int(any(mean < target for mean, target in zip(means, TARGETS, strict=True)))


if __name__ == "__main__":
    raise SystemExit(main())
