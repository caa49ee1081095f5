"""CoNLL F1 when every link is decided rightly, so that only eviction loses anything. Needs no model.

python benchmarks/ceilings.py openboek/ [--tau1 10 50]
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from corefcli.config import ENGLISH_PRONOUNS
from corefcli.document import Document, Entity, Mention
from corefcli.formats import read_documents
from corefcli.meic.archive import Archive
from corefcli.meic.cache import EntityCache, EvictionPolicy, saes_inference, saes_training
from corefcli.meic.pairs import describe
from corefcli.meic.passages import Word
from corefcli.meic.spans import reading_order
from corefcli.scoring import score_documents


def link_rightly(document: Document, cache: EntityCache, pronouns: Sequence[str]) -> Document:
    words = [Word(text, 0, 1, False, 0, 0) for sentence in document.sentences for text in sentence.words]
    gold = {mention: label for label, entity in enumerate(document.entities) for mention in entity.mentions}
    remaining = Counter(gold.values())
    found: dict[int, list[Mention]] = {}
    for step, mention in enumerate(sorted(gold, key=lambda mention: reading_order(mention.span))):
        start, end = mention.span
        member, _ = describe(words[start:end], start, step, step, pronouns)
        own = [entity for entity in cache.candidates(member) if gold[found[entity.id][0]] == gold[mention]]
        entity = cache.add(member, max(own, key=lambda entity: entity.mention_count, default=None))
        remaining[gold[mention]] -= 1
        entity.remaining = remaining[gold[mention]]
        found.setdefault(entity.id, []).append(mention)
    return document.with_entities(Entity(tuple(mentions)) for mentions in found.values())


def ceiling(
    documents: Sequence[Document],
    tau1: int,
    policy: EvictionPolicy,
    recall: bool = False,
    pronouns: Sequence[str] = ENGLISH_PRONOUNS,
) -> float:
    return score_documents(
        (document, link_rightly(document, EntityCache(tau1, 30, policy, Archive() if recall else None), pronouns))
        for document in documents
    ).conll


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tau1", type=int, nargs="+", default=[10, 50])
    parser.add_argument("--pronouns", nargs="+", default=ENGLISH_PRONOUNS, help="words that never recall an entity")
    arguments = parser.parse_args()
    documents = list(read_documents(arguments.corpus))
    print("| τ1 | SAES, training rule | SAES, inference rule | with recall |\n|---|---|---|---|")
    for tau1 in arguments.tau1:
        settings = [(saes_training, False), (saes_inference, False), (saes_inference, True)]
        scores = (ceiling(documents, tau1, policy, recall, arguments.pronouns) for policy, recall in settings)
        print(f"| {tau1} | " + " | ".join(f"{score:.2f}" for score in scores) + " |")


if __name__ == "__main__":
    main()
