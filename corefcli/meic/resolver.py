"""Prediction: sentences go in, and mentions come out with their entities, a passage at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from corefcli.config import LinkOptions
from corefcli.document import Decision, Mention, Span, Text
from corefcli.meic.clustering import Clustering
from corefcli.meic.engine import Encoded, Engine
from corefcli.meic.text.passages import Passage, Word, cut_passages
from corefcli.meic.text.spans import Site, choose_spans, choose_zeros, reading_order, threshold_for
from corefcli.resolving import UNREPORTED, Progress, Resolver

_PASSAGE_WORDS = 400


class MeicResolver(Resolver):
    stages = ("tokenize", "encode", "extract", "cluster")

    def __init__(self, engine: Engine, options: LinkOptions | None = None) -> None:
        self.engine = engine
        self.options = options or LinkOptions()
        self.config, self.backend, self.device = engine.config, engine.backend, engine.device
        self.network = getattr(engine, "network", None)

    def resolve(self, text: Text, progress: Progress = UNREPORTED) -> "Resolution":
        return Resolution(self.engine, self.options, text, progress, self.engine.submit)

    def has_room(self, texts: int, words: int) -> bool:
        return max(texts, words // _PASSAGE_WORDS) < self.engine.ahead


class Resolution:
    """One document's links. The mentions are found, unless the text gives them."""

    def __init__(
        self,
        engine: Engine,
        options: LinkOptions,
        text: Text,
        progress: Progress,
        submit: Callable[[Passage, int | None], Callable[[], Encoded]],
    ) -> None:
        self._engine, self._text, self._progress = engine, text, progress
        self._dataset = engine.config.dataset_index(text.dataset)
        self.clustering = Clustering(engine, options, self._dataset, text.language)
        passages = cut_passages(text.sentences, engine.splitter, engine.config.encoder.window, text.language)
        dataset = self._dataset if text.mentions is None else None
        self._submitting = ((passage, submit(passage, dataset)) for passage in passages)
        with progress.stage("tokenize"):
            self._submitted = deque(islice(self._submitting, engine.ahead))

    def __iter__(self) -> Iterator[Decision]:
        given = self._text.mentions
        waiting = None if given is None else deque(_in_reading_order(given))
        mentions: list[Mention] = []
        for offset, ready, words, encoded in self._stretches():
            with self._progress.stage("extract"):
                if waiting is None:
                    mentions = self._extract(offset, ready, words, encoded, mentions)
                else:
                    mentions = []
                    while waiting and waiting[0].span.start < offset + ready:
                        mentions.append(waiting.popleft())
            fresh = [mention for mention in mentions if mention.span.start >= offset]
            with self._progress.stage("cluster"):
                links = self.clustering.link(fresh, offset, ready, words, encoded.states)
            self._progress.advance(ready)
            yield from links

    def _stretches(self) -> Iterator[tuple[int, int, list[Word], Encoded]]:
        """Encoded words from position `offset`, with every mention that starts in the first `ready` of them whole.

        Where a passage ends inside a sentence, its last words wait for the next one.
        """
        offset = 0
        words: list[Word] = []
        states = np.empty(0)
        while self._submitted:
            passage, wait = self._submitted.popleft()
            with self._progress.stage("encode"):
                encoded = wait()
            with self._progress.stage("tokenize"):
                self._submitted += islice(self._submitting, 1)
            if words:
                encoded = Encoded(np.concatenate([states, encoded.states]))
            words, states = words + passage.words, encoded.states
            ready = len(words) - (0 if words[-1].words_left == 1 else self._engine.config.max_span_words - 1)
            if ready > 0:
                yield offset, ready, words, encoded
                offset, words, states = offset + ready, words[ready:], states[ready:]

    def _extract(
        self, offset: int, ready: int, words: list[Word], encoded: Encoded, earlier: list[Mention]
    ) -> list[Mention]:
        """The `earlier` mentions that reach into this stretch, then those that start in it."""
        unclosed = [mention for mention in earlier if mention.span.end > offset]
        config = self._engine.config
        logits = encoded.logits or self._engine.extract(encoded.states, self._dataset)
        starts, ends, *zeros = (each[:ready] for each in logits)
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
