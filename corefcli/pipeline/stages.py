"""From documents that have been read to documents with their entities.

The commands, the Python interface, the workers, `profile` and training's dev scores all go this way.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from corefcli.chunks import Chunk
from corefcli.document import Document, Link, Text
from corefcli.pipeline.attaching import attach
from corefcli.pipeline.passes import run_passes
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.tasks import Request, Task, plan_task

T = TypeVar("T")

# Gives the links of each text in turn, and may read ahead. See `Resolver.resolve`.
Resolve = Callable[[Iterable[Text]], Iterator[Iterable[Link]]]


def resolve_documents(
    items: Iterable[SpooledDocument | T], resolve: Resolve, request: Request
) -> Generator[Chunk | T, None, None]:
    """Each document in chunks, with new entities. Other items, such as the end of a file, keep their places.

    `resolve` is called once, when the first document has been read; with no document, never.
    """
    tasks = (plan_task(item, request) if isinstance(item, SpooledDocument) else item for item in items)
    ours, resolvers = _fork(tasks)
    with closing(_resolutions(resolve, resolvers)) as resolutions:
        for task in ours:
            if isinstance(task, Task):
                with run_passes(task, next(resolutions)) as (links, table):
                    yield from attach(task, links, table)
            else:
                yield task


def resolve_document(document: Document, resolve: Resolve, request: Request) -> Document:
    """The same for one document that is held whole."""
    chunks: Iterable[Chunk] = resolve_documents([SpooledDocument(Chunk(document))], resolve, request)
    (chunk,) = chunks
    return chunk.document


def _resolutions(resolve: Resolve, tasks: Iterable[object]) -> Generator[Iterable[Link], None, None]:
    yield from resolve(task.text for task in tasks if isinstance(task, Task))


def _fork(items: Iterator[T]) -> tuple[Iterator[T], Iterator[T]]:
    """Like `itertools.tee`, which would keep dozens of finished documents alive."""

    def branch(own: deque[T], other: deque[T]) -> Iterator[T]:
        while True:
            if not own:
                try:
                    own.append(next(items))
                except StopIteration:
                    return
                other.append(own[0])
            yield own.popleft()

    left: deque[T] = deque()
    right: deque[T] = deque()
    return branch(left, right), branch(right, left)
