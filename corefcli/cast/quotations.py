"""Finding a document's quotations, and telling which links stand in them."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby

from corefcli.document import Link, Mention, Sentence, Span
from corefcli.meic.text.quotes import QuoteTracker

NOBODY = -1  # the entity of a quotation whose speaker is not known


def find_quotations(sentences: Iterable[Sentence]) -> Iterator[Span]:
    """With their marks. Each paragraph of a long speech is a quotation."""
    tracker, position = QuoteTracker(), 0
    start: int | None = None
    for sentence in sentences:
        for index, (inside, _, opens) in enumerate(tracker.read(sentence.words, sentence.opens_paragraph)):
            is_cut_off = opens or (sentence.opens_paragraph and not index)
            if start is not None and (is_cut_off or not inside):
                yield Span(start, position + (not is_cut_off))
                start = None
            start, position = position if opens else start, position + 1
    if start is not None:
        yield Span(start, position)


def with_whole_quotations(links: Iterable[Link], sentences: Iterable[Sentence]) -> Iterator[Link]:
    """The linker sees a quotation only to the end of a passage, and some models link none."""
    found = (Link(Mention((span,)), NOBODY, None, "", True, quotation=True) for span in find_quotations(sentences))
    step = 0
    for _, group in groupby(merge(found, links, key=_start), _start):
        own = list(group)
        if quotations := [link for link in own if link.quotation]:
            whole, *linked = quotations
            yield linked[0]._replace(mention=whole.mention) if linked else whole._replace(step=step)
        yield from (link for link in own if not link.quotation)
        step = max(step, *(link.step for link in own))


def in_quotations(links: Iterable[Link]) -> Iterator[tuple[Link, Link | None]]:
    """Each link with the quotation that it stands in, or is."""
    last: Link | None = None
    for link in links:
        last = link if link.quotation else last
        yield link, last if last and last.mention.span.start <= _start(link) < last.mention.span.end else None


def _start(link: Link) -> int:
    return link.mention.parts[0].start
