"""Reading, resolving and writing documents as their text goes by."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from corefcli.document import Format, Link, Text
from corefcli.formats.backlog import Backlog
from corefcli.formats.chunks import Chunk, Gap
from corefcli.formats.conventions import ConventionsOf, default_conventions
from corefcli.formats.corefud.nodes import with_enhanced_graph
from corefcli.formats.corefud.syntax import CorefudSource
from corefcli.formats.lines import check_encoding
from corefcli.formats.links import LinkDealer, without_singletons
from corefcli.formats.places import plan_outputs
from corefcli.formats.texts import read_for_resolver, texts_of
from corefcli.formats.writing import reporting_losses, write_file

Resolve = Callable[[Iterable[Text]], Iterator[Iterable[Link]]]
_Item = Chunk | Gap | None  # None ends what goes into one output file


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
) -> None:
    """Write the documents of `source` with the coreference that `resolve` gives, and none of their own.

    `resolve` is called once, when the output is open and the first document has begun; with no document, never.
    It gives the links of each text in turn, and may read ahead.
    """
    check_encoding(encoding)
    outputs = plan_outputs(source, target, source_format, target_format)

    def read() -> Iterator[_Item]:
        for output in outputs:
            for file in output.inputs:
                yield from read_for_resolver(file, source_format, encoding, gold_mentions, conventions)
            yield None

    for_resolver, for_writer = _fork(read())

    def resolve_all() -> Generator[Iterable[Link], None, None]:
        singletons: deque[bool] = deque()  # for each text that the resolver has taken

        def texts() -> Iterator[Text]:
            for _, text in texts_of(for_resolver, gold_mentions, conventions):
                singletons.append(text.singletons)
                yield text

        for links in resolve(texts()):
            yield links if singletons.popleft() else without_singletons(links)

    with reporting_losses() as losses, closing(resolve_all()) as resolutions:
        for output in outputs:
            items = _annotated(for_writer, resolutions, default_conventions if gold_mentions else conventions)
            write_file(items, output.prepare(), output.format, losses, strict)


def _annotated(
    items: Iterator[_Item], resolutions: Iterator[Iterable[Link]], conventions: ConventionsOf
) -> Iterator[Chunk | Gap]:
    while (item := next(items)) is not None:
        if isinstance(item, Chunk):
            if item.first:
                dealer = LinkDealer(next(resolutions))
            source = item.document.source
            if isinstance(source, CorefudSource) and conventions(source.file).zeros:
                item = item._replace(document=replace(item.document, source=with_enhanced_graph(source)))
            item = dealer.annotate(item)
        yield item


def _fork(items: Iterator[_Item]) -> tuple[Iterator[_Item], Iterator[_Item]]:
    """Like `itertools.tee`, but on disk: a resolver that finds no mention gets a whole book ahead of the writer."""

    def branch(own: Backlog[_Item], other: Backlog[_Item]) -> Iterator[_Item]:
        yield from own.drain()
        for item in items:
            other.put(item)
            yield item
            yield from own.drain()

    left: Backlog[_Item] = Backlog()
    right: Backlog[_Item] = Backlog()
    return branch(left, right), branch(right, left)
