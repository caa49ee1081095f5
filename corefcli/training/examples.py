"""Documents to training examples."""

import logging
from collections.abc import Iterator, Sequence

from corefcli.document import Document, Sentence, Span
from corefcli.meic.objective import Example
from corefcli.meic.passages import cut_passages
from corefcli.meic.pieces import PieceSplitter

logger = logging.getLogger(__name__)


def build_examples(
    documents: Sequence[Document], splitter: PieceSplitter, window: int, segment_words: int
) -> list[Example]:
    """One example for each document, or several for a long one. Mentions that cannot be learnt are counted."""
    examples = []
    skipped = dict.fromkeys(("discontinuous", "crossing a sentence end", "repeated", "cut by --segment-words"), 0)
    for document in documents:
        entities: dict[Span, int] = {}
        for number, entity in enumerate(document.entities):
            for mention in entity.mentions:
                if len(mention.parts) > 1:
                    skipped["discontinuous"] += 1
                elif mention.span in entities:
                    skipped["repeated"] += 1
                else:
                    entities[mention.span] = number
        sentence_of = [number for number, sentence in enumerate(document.sentences) for _ in sentence.words]
        for span in [span for span in entities if sentence_of[span.start] != sentence_of[span.end - 1]]:
            skipped["crossing a sentence end"] += 1
            del entities[span]

        offset = 0
        for sentences in _segments(document.sentences, segment_words):
            end = offset + sum(len(sentence.words) for sentence in sentences)
            starting = {span: number for span, number in entities.items() if offset <= span.start < end}
            inside = {Span(s.start - offset, s.end - offset): number for s, number in starting.items() if s.end <= end}
            skipped["cut by --segment-words"] += len(starting) - len(inside)
            examples.append(Example(list(cut_passages(sentences, splitter, window)), inside))
            offset = end
    if any(skipped.values()):
        logger.warning("training skips mentions: %s", ", ".join(f"{n} {why}" for why, n in skipped.items() if n))
    return examples


def _segments(sentences: Sequence[Sentence], limit: int) -> Iterator[list[Sentence]]:
    segment: list[Sentence] = []
    size = 0
    for sentence in sentences:
        # Some files mark no sentences, so one may be longer than the limit by itself.
        for start in range(0, len(sentence.words), limit):
            part = slice(start, start + limit)
            words = sentence.words[part]
            if size + len(words) > limit:
                yield segment
                segment, size = [], 0
            segment.append(Sentence(words, sentence.speakers and sentence.speakers[part]))
            size += len(words)
    if segment:
        yield segment
