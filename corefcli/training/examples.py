"""Documents to MEIC-DT's training examples."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from corefcli.document import Document, Sentence
from corefcli.formats.fitting import main_part
from corefcli.formats.zeros import remove_empty_nodes
from corefcli.meic.objective import Example
from corefcli.meic.passages import cut_passages
from corefcli.meic.pieces import PieceSplitter
from corefcli.meic.spans import Site

logger = logging.getLogger(__name__)


def build_examples(
    documents: Sequence[Document],
    splitter: PieceSplitter,
    window: int,
    segment_words: int,
    singletons: bool = True,
    zero_relations: Collection[str] = (),
) -> list[Example]:
    """One example for each document, or several for a long one. Mentions that cannot be learnt are counted.

    With `zero_relations`, a document with empty nodes is shown twice: as it is, and without them.
    """
    examples = []
    skipped: Counter[str] = Counter()

    def add(document: Document, skipped: Counter[str]) -> None:
        entities = _sites(document, zero_relations, skipped)
        has_empty_nodes = any(sentence.empty_nodes for sentence in document.sentences)
        offset = 0
        for sentences in _segments(document.sentences, segment_words):
            end = offset + sum(len(sentence.words) for sentence in sentences)
            starting = {site: number for site, number in entities.items() if offset <= site.start < end}
            inside = {Site(s.start - offset, s.end - offset, s.zero): n for s, n in starting.items() if s.end <= end}
            skipped["cut by --segment-words"] += len(starting) - len(inside)
            examples.append(
                Example(list(cut_passages(sentences, splitter, window)), inside, singletons, has_empty_nodes)
            )
            offset = end

    for document in documents:
        add(document, skipped)
        if zero_relations and any(sentence.empty_nodes for sentence in document.sentences):
            add(remove_empty_nodes(document), Counter())
    if count := sum(len(m.parts) > 1 for document in documents for e in document.entities for m in e.mentions):
        logger.info("Discontinuous mentions, each learnt by the part with its head: %d.", count)
    report_skipped(skipped)
    return examples


def report_skipped(skipped: Counter[str]) -> None:
    if skipped.total():
        logger.warning("training skips mentions: %s", ", ".join(f"{n} {why}" for why, n in skipped.items() if n))


def _sites(document: Document, zero_relations: Collection[str], skipped: Counter[str]) -> dict[Site, int]:
    """Each mention's entity. Where a discontinuous mention's part is another mention, the whole one has it."""
    sentence_of = [number for number, sentence in enumerate(document.sentences) for _ in sentence.words]
    numbered = [(mention, number) for number, entity in enumerate(document.entities) for mention in entity.mentions]
    entities: dict[Site, int] = {}
    for mention, number in sorted(numbered, key=lambda item: len(item[0].parts) > 1):
        site = Site(*main_part(mention.parts, mention.head), mention.zero)
        if sentence_of[site.start] != sentence_of[site.end - 1]:
            skipped["crossing a sentence end"] += 1
        elif site in entities:
            skipped["repeated"] += 1
        elif not site.zero or site.zero in zero_relations:
            entities[site] = number
    return entities


def _segments(sentences: Sequence[Sentence], limit: int) -> Iterator[list[Sentence]]:
    segment: list[Sentence] = []
    size = 0
    for sentence in sentences:
        # Some files mark no sentences, so one may be longer than the limit by itself.
        for start in range(0, len(sentence.words), limit):
            part = sentence.select(range(len(sentence.words))[start : start + limit])
            if size + len(part.words) > limit:
                yield segment
                segment, size = [], 0
            segment.append(part)
            size += len(part.words)
    if segment:
        yield segment
