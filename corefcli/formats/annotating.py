"""Reading, resolving and writing documents as their text goes by."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from corefcli.document import Format, Link, Text
from corefcli.formats.backlog import Backlog
from corefcli.formats.chunks import Chunk, Gap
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
    singletons: bool = True,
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
                yield from read_for_resolver(file, source_format, encoding, gold_mentions)
            yield None

    for_resolver, for_writer = _fork(read())

    def resolve_all() -> Generator[Iterable[Link], None, None]:
        for links in resolve(text for _, text in texts_of(for_resolver, gold_mentions)):
            yield links if singletons else without_singletons(links)

    with reporting_losses() as losses, closing(resolve_all()) as resolutions:
        for output in outputs:
            write_file(_annotated(for_writer, resolutions), output.prepare(), output.format, losses, strict)


def _annotated(items: Iterator[_Item], resolutions: Iterator[Iterable[Link]]) -> Iterator[Chunk | Gap]:
    while (item := next(items)) is not None:
        if isinstance(item, Chunk):
            if item.first:
                dealer = LinkDealer(next(resolutions))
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
