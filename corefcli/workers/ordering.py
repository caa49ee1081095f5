"""Handing documents out to workers, and taking their links back in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from corefcli.document import Link, Text
from corefcli.resolving import Progress, Resolver

_WAITING_PER_WORKER = 4  # so that one long document does not leave the others idle at once


class Pool(NamedTuple):
    submit: Callable[[Text], Callable[[], list[Link]]]  # gives a function that waits for the links
    size: Callable[[], int]  # a cluster may grow


def resolve_in_order(pool: Pool, texts: Iterable[Text], progress: Progress) -> Iterator[list[Link]]:
    """The documents that are out are held whole."""
    out: deque[tuple[Callable[[], list[Link]], int]] = deque()

    def finish(keep: int) -> Iterator[list[Link]]:
        while len(out) > keep:
            wait, words = out.popleft()
            links = wait()
            progress.advance(words)
            yield links

    for text in texts:
        sentences = list(text.sentences)
        out.append((pool.submit(text._replace(sentences=sentences)), sum(len(each.words) for each in sentences)))
        yield from finish(_WAITING_PER_WORKER * pool.size())
    yield from finish(0)


def links_of(resolver: Resolver, text: Text) -> list[Link]:
    """A worker's task."""
    return [link for links in resolver.resolve([text]) for link in links]
