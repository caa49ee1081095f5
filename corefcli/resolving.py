"""What the resolvers of both systems have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import NamedTuple

from corefcli.config import Conventions, SystemConfig
from corefcli.document import Document, Entity, Link, Mention, Text

# Wraps a named piece of work, so that a profiler can measure it.
Stage = Callable[[str], AbstractContextManager[object]]


class Watch(NamedTuple):
    """How a caller follows a resolver's work."""

    stage: Stage = nullcontext
    advance: Callable[[int], object] = lambda words: None  # told how many more words are done


UNWATCHED = Watch()


class Resolver(ABC):
    config: SystemConfig
    backend: str
    device: str
    stages: tuple[str, ...]  # the names that `Watch.stage` gets

    @abstractmethod
    def resolve(
        self, texts: Iterable[Text], read_ahead: bool = False, watch: Watch = UNWATCHED
    ) -> Iterator[Iterable[Link]]:
        """The links of each text, to be exhausted before the next text's are taken.

        `read_ahead` lets it start on later texts, which may be faster. In a pipe it would hold results back.
        """

    def annotate(
        self, document: Document, mentions: Iterable[Mention] | None = None, conventions: Conventions | None = None
    ) -> Document:
        """A whole document. Predicted zeros stay on their parents."""
        followed = conventions or Conventions(singletons=self.config.singletons)
        text = Text(document.sentences, mentions, followed.singletons, followed.zeros, followed.name)
        entities: dict[int, list[Mention]] = {}
        for link in chain.from_iterable(self.resolve([text])):
            entities.setdefault(link.entity, []).append(link.mention)
        return document.with_entities(
            Entity(tuple(own)) for own in entities.values() if text.singletons or len(own) > 1
        )
