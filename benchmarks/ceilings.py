"""CoNLL F1 when every link is decided rightly, so that only eviction loses anything. Needs no model.

python benchmarks/ceilings.py openboek/ [--tau1 10 50]
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from corefcli.config import PAPER_PRONOUNS, TrainEviction
from corefcli.document import Document, Entity, Mention
from corefcli.formats.reading import read_documents
from corefcli.meic.memory.archive import Archive
from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.memory.eviction import IN_TRAINING
from corefcli.meic.memory.traits import Lexicon, describe
from corefcli.meic.text.passages import Word
from corefcli.meic.text.spans import Site, reading_order
from corefcli.scoring import score_documents

Order = Callable[[Site], tuple]


def link_rightly(document: Document, cache: EntityCache, pronouns: Sequence[str], order: Order) -> Document:
    words = [Word(text, 0, 1, False, 0, 0) for sentence in document.sentences for text in sentence.words]
    gold = {mention: label for label, entity in enumerate(document.entities) for mention in entity.mentions}
    lexicon = Lexicon(frozenset(pronouns), {})
    remaining = Counter(gold.values())
    found: dict[int, list[Mention]] = {}
    for step, mention in enumerate(sorted(gold, key=lambda mention: order(Site(*mention.span)))):
        start, end = mention.span
        member, _ = describe(words[start:end], Site(start, end), step, step, lexicon)
        own = [entity for entity in cache.candidates(member) if gold[found[entity.id][0]] == gold[mention]]
        entity = cache.add(member, max(own, key=lambda entity: entity.mention_count, default=None))
        remaining[gold[mention]] -= 1
        entity.remaining = remaining[gold[mention]]
        found.setdefault(entity.id, []).append(mention)
    return document.with_entities(Entity(tuple(mentions)) for mentions in found.values())


def ceiling(
    documents: Sequence[Document],
    tau1: int,
    eviction: TrainEviction,
    recall: bool = False,
    pronouns: Sequence[str] = PAPER_PRONOUNS,
    order: Order = reading_order,
) -> float:
    policy = IN_TRAINING[eviction]
    return score_documents(
        (
            document,
            link_rightly(document, EntityCache(tau1, 30, policy, Archive() if recall else None), pronouns, order),
        )
        for document in documents
    ).conll


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tau1", type=int, nargs="+", default=[10, 50])
    parser.add_argument("--pronouns", nargs="+", default=PAPER_PRONOUNS, help="words that never recall an entity")
    arguments = parser.parse_args()
    documents = list(read_documents(arguments.corpus))
    print("| τ1 | LRU | Dual cache | SAES, training rule | SAES, inference rule | with recall |\n" + "|---" * 6 + "|")
    for tau1 in arguments.tau1:
        settings = [*((name, False) for name in ("lru", "dual", "saes", "saes-inference")), ("saes-inference", True)]
        scores = (
            ceiling(documents, tau1, TrainEviction(name), recall, arguments.pronouns) for name, recall in settings
        )
        print(f"| {tau1} | " + " | ".join(f"{score:.2f}" for score in scores) + " |")


if __name__ == "__main__":
    main()
