"""How well a novel's characters hold together, with recall on and off.

    python benchmarks/characters.py pride_and_prejudice.txt Elizabeth Darcy Bingley Wickham

A mention counts for a name if it is exactly that word. Two names are fused if most of each is in the same entity.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path


def report(record: dict, names: list[str], label: str) -> None:
    words = [word for sentence in record["sentences"] for word in sentence]
    entities: dict[str, Counter[int]] = {name: Counter() for name in names}
    for number, cluster in enumerate(record["clusters"]):
        for first, last in cluster:
            if first == last and words[first] in entities:
                entities[words[first]][number] += 1
    main = {name: counts.most_common(1)[0][0] for name, counts in entities.items() if counts}
    for name, entity in main.items():
        counts = entities[name]
        fused = [other for other in main if other != name and main[other] == entity]
        strays = sum(entities[other][entity] for other in main if other != name)
        share = f"{counts[entity] / counts.total():.1%}"
        print(
            f"| {label} | {name} | {counts.total()} | {len(counts)} | {share} | {strays} | {', '.join(fused) or 'no'} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--model", default="large")
    arguments = parser.parse_args()
    print("| recall | name | mentions | entities | in the largest | the other names in it | fused |")
    print("|---|---|---|---|---|---|---|")
    for label, flag in (("on", "--recall"), ("off", "--no-recall")):
        command = [sys.executable, "-m", "corefcli", "predict", arguments.book, "--to", "jsonlines", flag]
        command += ["--model", arguments.model]
        report(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout), arguments.names, label)


if __name__ == "__main__":
    main()
