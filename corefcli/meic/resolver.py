"""Prediction: sentences go in, and mentions come out with their entities, a passage at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from corefcli.document import Document, Entity, Link, Mention, Sentence, Span
from corefcli.meic.engine import Engine
from corefcli.meic.linker import Linker, LinkOptions
from corefcli.meic.passages import Word, cut_passages
from corefcli.meic.spans import choose_spans, reading_order

STAGES = ("tokenize", "encode", "extract", "cluster")


class Resolution:
    """One document on its way through a model.

    `stage` wraps each piece of work, by its name in `STAGES`. `advance` is told how many more words are done.
    """

    def __init__(
        self,
        engine: Engine,
        options: LinkOptions | None = None,
        stage: Callable[[str], AbstractContextManager[object]] = nullcontext,
        advance: Callable[[int], object] = lambda words: None,
    ) -> None:
        self._engine = engine
        self._config = engine.config
        self._stage = stage
        self._advance = advance
        self.linker = Linker(engine, options or LinkOptions())

    def annotate(self, document: Document, gold_mentions: bool = False) -> Document:
        given = [mention for entity in document.entities for mention in entity.mentions] if gold_mentions else None
        entities: dict[int, list[Mention]] = {}
        for link in self.links(document.sentences, given):
            entities.setdefault(link.entity, []).append(link.mention)
        # Mentions that the user gave are all kept, even by a model that writes no singletons.
        least = 1 if self._config.singletons or gold_mentions else 2
        return document.with_entities(Entity(tuple(found)) for found in entities.values() if len(found) >= least)

    def links(self, sentences: Iterable[Sentence], given: Iterable[Mention] | None = None) -> Iterator[Link]:
        """Find the mentions, unless they are `given`, and cluster them."""
        waiting = None if given is None else deque(_in_reading_order(given))
        mentions: list[Mention] = []
        for offset, ready, words, states in self._stretches(sentences):
            with self._stage("extract"):
                if waiting is None:
                    mentions = self._extract(offset, ready, words, states, mentions)
                else:
                    mentions = []
                    while waiting and waiting[0].span.start < offset + ready:
                        mentions.append(waiting.popleft())
            fresh = [mention for mention in mentions if mention.span.start >= offset]
            with self._stage("cluster"):
                links = self._cluster(fresh, offset, words, states) if fresh else []
            self._advance(ready)
            yield from links

    def _stretches(self, sentences: Iterable[Sentence]) -> Iterator[tuple[int, int, list[Word], np.ndarray]]:
        """Encoded words from position `offset`, with every mention that starts in the first `ready` of them whole.

        Where a passage ends inside a sentence, its last words wait for the next one.
        """
        passages = cut_passages(sentences, self._engine.splitter, self._config.encoder.window)
        offset = 0
        words: list[Word] = []
        states = np.empty(0)
        while True:
            with self._stage("tokenize"):
                passage = next(passages, None)
            if passage is None:
                return
            with self._stage("encode"):
                encoded = self._engine.encode(passage)
            states = np.concatenate([states, encoded]) if words else encoded
            words = words + passage.words
            ready = len(words) - (0 if words[-1].words_left == 1 else self._config.max_span_words - 1)
            if ready > 0:
                yield offset, ready, words, states
                offset, words, states = offset + ready, words[ready:], states[ready:]

    def _extract(
        self, offset: int, ready: int, words: list[Word], states: np.ndarray, earlier: list[Mention]
    ) -> list[Mention]:
        """The `earlier` mentions that reach into this stretch, then those that start in it."""
        unclosed = [mention for mention in earlier if mention.span.end > offset]
        starts, ends = self._engine.extract(states)
        taken = [Span(mention.span.start - offset, mention.span.end - offset) for mention in unclosed]
        spans = choose_spans(starts[:ready], ends[:ready], words[:ready], taken)
        return unclosed + [Mention((Span(offset + start, offset + end),)) for start, end in spans]

    def _cluster(self, mentions: list[Mention], offset: int, words: list[Word], states: np.ndarray) -> list[Link]:
        starts = np.array([mention.span.start - offset for mention in mentions], np.int64)
        # A given mention may run on past the stretch. It is then known by its beginning.
        ends = np.array([min(mention.span.end - offset, len(words)) for mention in mentions], np.int64)
        asking, asked = self._engine.embed(states, starts, ends)
        return [
            self.linker.link(mention, words[start:end], asking[i : i + 1], asked[i : i + 1])
            for i, (mention, start, end) in enumerate(zip(mentions, starts, ends, strict=True))
        ]


def _in_reading_order(mentions: Iterable[Mention]) -> list[Mention]:
    """Each span once, in an order that owes nothing to the entities that the file put them in."""
    ordered = sorted(mentions, key=lambda mention: (reading_order(mention.span), mention.parts, mention.head or 0))
    return list({mention.parts: mention for mention in ordered}.values())
