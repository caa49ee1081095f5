"""How the scorer's time grows with the number of mentions, and how it compares with scorer.pl.

python benchmarks/scoring.py
python benchmarks/scoring.py --scorer-pl reference-coreference-scorers/scorer.pl --corpus litbank/coref/conll

Exits with 1 if a target is missed or the two scorers disagree.
"""

import argparse
import json
import logging
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from corefcli.document import Document, Entity, Format, Mention, Sentence, Source, Span
from corefcli.formats.reading import read_documents
from corefcli.formats.writing import write_documents
from corefcli.scoring import Match, Settings, score_documents

SMALL, LARGE = 5_000, 50_000
MOST_GROWTH = 12
LEAST_SPEED_UP = 10
SENTENCE_WORDS = 20
SENTENCE_MENTIONS = 4


def novel(mention_count: int, rng: random.Random) -> Document:
    """A few main characters throughout, many passing entities, and nested mentions."""
    sentences = mention_count // SENTENCE_MENTIONS
    entities = defaultdict(list)
    for sentence in range(sentences):
        first = sentence * SENTENCE_WORDS
        spans: set[Span] = set()
        while len(spans) < SENTENCE_MENTIONS:
            start = first + rng.randrange(SENTENCE_WORDS - 6)
            spans.add(Span(start, start + rng.choice((1, 1, 1, 2, 3, 6))))
        for span in sorted(spans):
            entity = -int(rng.paretovariate(0.7)) if rng.random() < 0.6 else sentence + rng.randrange(8)
            entities[entity].append(Mention((span,), rng.randrange(*span)))
    words = (Sentence(("word",) * SENTENCE_WORDS),) * sentences
    return Document("novel", words, tuple(Entity(tuple(mentions)) for mentions in entities.values()))


def damaged(key: Document, rng: random.Random) -> Document:
    """A response that loses a tenth of the mentions, shortens some, and puts a fifth in a wrong or new entity."""
    entities: dict[int, dict[Span, Mention]] = defaultdict(dict)
    taken = set()
    for index, entity in enumerate(key.entities):
        for mention in entity.mentions:
            span, chance = mention.span, rng.random()
            if chance < 0.3:
                span = Span(span.start, 1 + (span.start if mention.head is None else mention.head))
            target = index if rng.random() < 0.8 else rng.randrange(len(key.entities) * 3 // 2)
            if chance > 0.1 and span not in taken:
                taken.add(span)
                entities[target][span] = Mention((span,), mention.head)
    return key.with_entities(Entity(tuple(found[span] for span in sorted(found))) for found in entities.values())


def growth(repeats: int) -> bool:
    rng = random.Random(0)
    pairs = {size: (key := novel(size, rng), damaged(key, rng)) for size in (SMALL, LARGE)}
    print(f"All metrics on one document in memory; CPU seconds, best of {repeats}")
    print(f"{'key format':<11}{'match':<8}{SMALL:>8,}{LARGE:>8,}{'ratio':>8}")
    ratios = []
    for format, match in [(Format.CONLL2012, Match.EXACT), *((Format.COREFUD, match) for match in Match)]:
        best = dict.fromkeys(pairs, float("inf"))
        for _ in range(repeats):
            for size, (key, response) in pairs.items():
                pair = replace(key, source=Source(format, "novel", 1)), response
                start = time.process_time()
                score_documents([pair], Settings(match=match, singletons=True))
                best[size] = min(best[size], time.process_time() - start)
        ratios.append(best[LARGE] / best[SMALL])
        print(f"{format:<11}{match:<8}{best[SMALL]:>8.3f}{best[LARGE]:>8.3f}{ratios[-1]:>8.1f}")
    return max(ratios) <= MOST_GROWTH


def timed(*command: object) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - start, output


def side_by_side(scorer_pl: Path, corpus: Path) -> bool:
    rng = random.Random(0)
    keys = list(read_documents(corpus))
    with tempfile.TemporaryDirectory() as folder:
        key, response = Path(folder, "key.conll"), Path(folder, "response.conll")
        write_documents(keys, key)
        write_documents((damaged(document, rng) for document in keys), response)
        our_seconds, ours = timed(Path(sys.executable).with_name("corefcli"), "score", key, response, "--json")
        their_seconds, theirs = timed("perl", scorer_pl, "all", key, response, "none")

    metrics = json.loads(ours)["metrics"]
    gaps: list[float] = []
    for section in theirs.split("METRIC ")[1:]:
        printed = re.findall(r"([\d.]+)%", section)[-3:]
        exact = metrics[section.partition(":")[0]].values()
        gaps += (abs(float(a) - b) for a, b in zip(printed, exact, strict=True))
    agree = max(gaps) <= 0.0101  # scorer.pl cuts after two decimals
    print(f"\nAll metrics on {len(keys)} documents, whole commands; wall seconds, one run")
    print(f"scorer.pl {their_seconds:.1f}, corefcli {our_seconds:.2f}: {their_seconds / our_seconds:.1f} times as fast")
    print(f"{len(gaps)} numbers compared: {'all agree' if agree else 'THEY DISAGREE'}")
    return agree and their_seconds >= LEAST_SPEED_UP * our_seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scorer-pl", type=Path, help="the official scorer.pl, version 8.01")
    parser.add_argument("--corpus", type=Path, help="a CoNLL-2012 file or folder, such as LitBank's coref/conll")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if (arguments.scorer_pl is None) != (arguments.corpus is None):
        parser.error("--scorer-pl and --corpus go together")
    logging.disable(logging.WARNING)
    met = [growth(arguments.repeats)]
    if arguments.scorer_pl:
        met.append(side_by_side(arguments.scorer_pl, arguments.corpus))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
