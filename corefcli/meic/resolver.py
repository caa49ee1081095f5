"""Prediction: sentences go in, and mentions come out with their entities, a passage at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

import numpy as np

from corefcli.config import LinkOptions
from corefcli.document import Link, Mention, Span, Text
from corefcli.meic.engine import Encoded, Engine
from corefcli.meic.linker import Linker
from corefcli.meic.text.passages import Passage, Word, cut_passages
from corefcli.meic.text.spans import Site, choose_spans, choose_zeros, reading_order, threshold_for
from corefcli.resolving import UNREPORTED, Progress, ReadAhead, Resolver, Stage

T = TypeVar("T")


class MeicResolver(Resolver):
    stages = ("tokenize", "encode", "extract", "cluster")

    def __init__(self, engine: Engine, options: LinkOptions | None = None) -> None:
        self.engine = engine
        self.options = options or LinkOptions()
        self.config, self.backend, self.device = engine.config, engine.backend, engine.device
        self.network = getattr(engine, "network", None)

    def resolve(
        self, texts: Iterable[Text], read_ahead: ReadAhead = False, progress: Progress = UNREPORTED
    ) -> Iterator["Resolution"]:
        begun: deque[Text] = deque()

        def passages() -> Iterator[Passage | None]:
            for text in texts:
                begun.append(text)
                config = self.engine.config
                yield from cut_passages(text.sentences, self.engine.splitter, config.encoder.window, config.features)
                yield None

        cut = _timed(progress.stage, "tokenize", passages())
        encoded = _timed(progress.stage, "encode", self.engine.encode(cut, read_ahead))
        for first in encoded:
            own = iter(lambda: next(encoded), None)
            yield Resolution(self, () if first is None else chain([first], own), begun.popleft(), progress)


def _timed(stage: Stage, name: str, items: Iterator[T]) -> Iterator[T]:
    while True:
        with stage(name):
            try:
                item = next(items)
            except StopIteration:
                return
        yield item


class Resolution:
    """One document's links. The mentions are found, unless the text gives them."""

    def __init__(self, resolver: MeicResolver, encoded: Iterable[Encoded], text: Text, progress: Progress) -> None:
        self._progress = progress
        self._engine = resolver.engine
        self._encoded = encoded
        self._text = text
        self._dataset = resolver.engine.config.dataset_index(text.dataset)
        self.linker = Linker(resolver.engine, resolver.options, self._dataset)

    def __iter__(self) -> Iterator[Link]:
        given = self._text.mentions
        waiting = None if given is None else deque(_in_reading_order(given))
        mentions: list[Mention] = []
        for offset, ready, words, states in self._stretches():
            with self._progress.stage("extract"):
                if waiting is None:
                    mentions = self._extract(offset, ready, words, states, mentions)
                else:
                    mentions = []
                    while waiting and waiting[0].span.start < offset + ready:
                        mentions.append(waiting.popleft())
            fresh = [mention for mention in mentions if mention.span.start >= offset]
            with self._progress.stage("cluster"):
                links = self.linker.link(fresh, offset, ready, words, states)
            self._progress.advance(ready)
            yield from links

    def _stretches(self) -> Iterator[tuple[int, int, list[Word], np.ndarray]]:
        """Encoded words from position `offset`, with every mention that starts in the first `ready` of them whole.

        Where a passage ends inside a sentence, its last words wait for the next one.
        """
        offset = 0
        words: list[Word] = []
        states = np.empty(0)
        for passage, encoded in self._encoded:
            states = np.concatenate([states, encoded]) if words else encoded
            words = words + passage.words
            ready = len(words) - (0 if words[-1].words_left == 1 else self._engine.config.max_span_words - 1)
            if ready > 0:
                yield offset, ready, words, states
                offset, words, states = offset + ready, words[ready:], states[ready:]

    def _extract(
        self, offset: int, ready: int, words: list[Word], states: np.ndarray, earlier: list[Mention]
    ) -> list[Mention]:
        """The `earlier` mentions that reach into this stretch, then those that start in it."""
        unclosed = [mention for mention in earlier if mention.span.end > offset]
        config = self._engine.config
        starts, ends, *zeros = (logits[:ready] for logits in self._engine.extract(states, self._dataset))
        taken = [Span(mention.span.start - offset, mention.span.end - offset) for mention in unclosed]
        spans = choose_spans(starts, ends, words[:ready], threshold_for(config, self._text.singletons), taken)
        sites = [Site(*span) for span in spans] + (choose_zeros(zeros[0], config) if self._text.zeros else [])
        sites.sort(key=reading_order)
        return unclosed + [Mention((Span(offset + site.start, offset + site.end),), zero=site.zero) for site in sites]


def _in_reading_order(mentions: Iterable[Mention]) -> list[Mention]:
    """Each span once, in an order that owes nothing to the entities that the file put them in."""
    ordered = sorted(
        mentions, key=lambda mention: (reading_order(Site(*mention.span)), mention.parts, mention.head or 0)
    )
    return list({mention.parts: mention for mention in ordered}.values())
