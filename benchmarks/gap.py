"""F1 of links from pronouns to names, on a file of the GAP corpus.

    python benchmarks/gap.py gap-validation.tsv [--model large]

A name is linked if a mention of the pronoun's entity contains it or lies within it.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

import corefcli


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="base")
    arguments = parser.parse_args()
    rows = list(csv.DictReader(arguments.file.read_text("utf-8").split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE))
    documents = corefcli.load(arguments.model).resolve_all([row["Text"] for row in rows])
    outcomes: Counter[tuple[bool, bool]] = Counter()
    for row, document in zip(rows, documents, strict=True):
        pronoun = int(row["Pronoun-offset"]), row["Pronoun"]
        chains = (entity.mentions for entity in document.entities)
        chain = next((own for own in chains if pronoun in ((each.start_char, each.text) for each in own)), ())
        for name in "AB":
            start = int(row[name + "-offset"])
            end = start + len(row[name])
            nested = ((each.start_char - start) * (each.end_char - end) <= 0 for each in chain)
            outcomes[any(nested), row[name + "-coref"] == "TRUE"] += 1
    right, wrong = outcomes[True, True], outcomes[True, False] + outcomes[False, True]
    print(f"{200 * right / (2 * right + wrong):.1f}")


if __name__ == "__main__":
    main()
