"""Finding a document's quotations, and telling which mentions stand in them."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby, repeat

from corefcli.document import Decision, Link, Quotation, Sentence, Span
from corefcli.language import Language
from corefcli.language.quotations import QuoteTracker, Quoting, quoted_spans


def find_quotations(sentences: Iterable[Sentence], language: Language) -> Iterator[Span]:
    def words() -> Iterator[tuple[Quoting, int]]:
        tracker, paragraph = QuoteTracker(language), 0
        for sentence in sentences:
            paragraph += sentence.opens_paragraph
            yield from zip(tracker.read(sentence.words, sentence.opens_paragraph), repeat(paragraph))

    return map(Span._make, quoted_spans(words()))


def with_whole_quotations(decisions: Iterable[Decision], spans: Iterable[Span]) -> Iterator[Decision]:
    """A resolver sees a quotation only to the end of a passage, and some models give none a speaker."""
    step = 0
    for _, group in groupby(merge((Quotation(span, None) for span in spans), decisions, key=start_of), start_of):
        own = list(group)
        if quotations := [each for each in own if isinstance(each, Quotation)]:
            whole, *linked = quotations
            yield linked[0]._replace(span=whole.span) if linked else whole._replace(step=step)
        yield from (each for each in own if isinstance(each, Link))
        step = max(step, *(each.step for each in own))


def in_quotations(decisions: Iterable[Decision]) -> Iterator[tuple[Decision, Quotation | None]]:
    """Each with the quotation that it stands in, or is."""
    last: Quotation | None = None
    for each in decisions:
        last = each if isinstance(each, Quotation) else last
        yield each, last if last and last.span.start <= start_of(each) < last.span.end else None


def start_of(decision: Decision) -> int:
    return decision.mention.parts[0].start if isinstance(decision, Link) else decision.span.start
