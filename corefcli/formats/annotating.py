"""Reading, resolving and writing documents as their text goes by."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from corefcli.document import Format, Link, Text
from corefcli.formats.backlog import Backlog
from corefcli.formats.chunks import Chunk
from corefcli.formats.conventions import ConventionsOf, default_conventions
from corefcli.formats.corefud.nodes import with_enhanced_graph
from corefcli.formats.corefud.syntax import CorefudSource
from corefcli.formats.lines import check_encoding
from corefcli.formats.links import LinkDealer, without_singletons
from corefcli.formats.places import plan_outputs, unfinished
from corefcli.formats.texts import read_for_resolver, texts_of
from corefcli.formats.transforming import Item, read_all, write_all

Resolve = Callable[[Iterable[Text]], Iterator[Iterable[Link]]]


def annotate(
    source: Path,
    target: Path | None,
    resolve: Resolve,
    *,
    gold_mentions: bool = False,
    conventions: ConventionsOf = default_conventions,
    source_format: Format | None = None,
    target_format: Format | None = None,
    encoding: str = "utf-8",
    strict: bool = False,
    resume: bool = False,
    coloured: bool = False,
) -> None:
    """Write the documents of `source` with the coreference that `resolve` gives, and none of their own.

    `resolve` is called once, when the output is open and the first document has begun; with no document, never.
    It gives the links of each text in turn, and may read ahead.
    """
    check_encoding(encoding)
    outputs = plan_outputs(source, target, source_format, target_format)
    outputs = unfinished(outputs) if resume else outputs
    items = read_all(outputs, lambda file: read_for_resolver(file, source_format, encoding, gold_mentions, conventions))
    with closing(annotate_items(items, resolve, conventions, gold_mentions)) as annotated:
        write_all(outputs, annotated, strict, coloured)


def annotate_items(
    items: Iterator[Item], resolve: Resolve, conventions: ConventionsOf, gold_mentions: bool = False
) -> Generator[Item, None, None]:
    """The items, with new entities in their chunks."""
    for_resolver, for_caller = _fork(items)

    def resolve_all() -> Generator[Iterable[Link], None, None]:
        singletons: deque[bool] = deque()  # for each text that the resolver has taken

        def texts() -> Iterator[Text]:
            for _, text in texts_of(for_resolver, gold_mentions, conventions):
                singletons.append(text.singletons)
                yield text

        for links in resolve(texts()):
            yield links if singletons.popleft() else without_singletons(links)

    with closing(resolve_all()) as resolutions:
        for item in for_caller:
            if isinstance(item, Chunk):
                if item.first:
                    dealer = LinkDealer(next(resolutions))
                source = item.document.source
                if isinstance(source, CorefudSource) and not gold_mentions and conventions(source.file).zeros:
                    item = item._replace(document=replace(item.document, source=with_enhanced_graph(source)))
                item = dealer.annotate(item)
            yield item


def _fork(items: Iterator[Item]) -> tuple[Iterator[Item], Iterator[Item]]:
    """Like `itertools.tee`, but on disk: a resolver that finds no mention gets a whole book ahead of the writer."""

    def branch(own: Backlog[Item], other: Backlog[Item]) -> Iterator[Item]:
        yield from own.drain()
        for item in items:
            other.put(item)
            yield item
            yield from own.drain()

    left: Backlog[Item] = Backlog()
    right: Backlog[Item] = Backlog()
    return branch(left, right), branch(right, left)
