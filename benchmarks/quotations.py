"""Quotations and speakers from plain text, against records with `text`, `char_clusters` and `quotations`.

    python -m benchmarks.quotations dev.jsonl.gz

A labelled quotation is found if a predicted one covers half of it, and is at most four times as long, since labels
part a speech at its tags. Its speaker is right if that entity shares more mentions with the labelled speaker than with
anyone else.
"""

import argparse
import gzip
import json
from collections import Counter
from pathlib import Path

import corefcli


def count(record: dict, document: corefcli.Document) -> Counter[str]:
    owners = {tuple(span): number for number, spans in enumerate(record["char_clusters"]) for span in spans}
    shared = [Counter(owners.get((m.start_char, m.end_char)) for m in each.mentions) for each in document.entities]
    meant = [next((owner for owner, _ in own.most_common() if owner is not None), None) for own in shared]
    counts: Counter[str] = Counter()
    for labelled in record["quotations"]:
        start, end = labelled["start_char"], labelled["end_char"]
        covering = (
            each
            for each in document.quotations
            if 2 * (min(end, each.end_char) - max(start, each.start_char)) >= end - start
            and len(each.text) <= 4 * (end - start)
        )
        found = next(covering, None)
        counts.update(quotations=1, found=int(found is not None))
        if labelled["speaker"] is not None:
            is_right = found is not None and found.speaker is not None and meant[found.speaker] == labelled["speaker"]
            counts.update(spoken=1, right=int(is_right))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model")
    given = parser.parse_args()
    model = corefcli.load(given.model)
    for path in given.files:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            total = sum((count(each, model.resolve(each["text"])) for each in map(json.loads, lines)), Counter())
        found, right = total["found"] / total["quotations"], total["right"] / total["spoken"]
        print(f"{path.name}: {found:.1%} of {total['quotations']} found, {right:.1%} of {total['spoken']} right")


if __name__ == "__main__":
    main()
