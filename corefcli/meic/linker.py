"""Incremental clustering at prediction: each mention joins the best of its candidates, or opens a new entity."""

from collections.abc import Sequence

import numpy as np

from corefcli.config import LinkOptions, Loss
from corefcli.document import Link, Mention, Span
from corefcli.meic.archive import Archive
from corefcli.meic.cache import EntityCache, saes_inference
from corefcli.meic.engine import Engine, Vectors
from corefcli.meic.entity import CachedEntity, Member
from corefcli.meic.naming import is_name, name_evidence
from corefcli.meic.pairs import PairBuilder, Traits, describe
from corefcli.meic.passages import Word


class Linker:
    """One document's clustering. Each kept mention has a slot in two tables, which a later one reuses."""

    def __init__(self, engine: Engine, options: LinkOptions) -> None:
        config = engine.config
        self._engine = engine
        self._threshold = options.threshold
        self._pronouns = frozenset(config.pronouns)
        self._recall = config.recall if options.recall is None else options.recall
        free: list[int] = []
        self._free = free
        self.cache = EntityCache(
            options.max_entities or config.max_entities,
            options.max_mentions or config.max_mentions,
            saes_inference,
            Archive() if self._recall else None,
            lambda member: free.append(member.slot),  # no `self`: a cycle would keep the tables past their document
        )
        self._vectors: Vectors = None
        self._traits = np.zeros((0, len(Traits._fields)), np.int64)
        self._unclosed: list[tuple[Span, int]] = []

    def link(self, mention: Mention, words: Sequence[Word], asking: Vectors, asked: Vectors) -> Link:
        """Place the next mention, given its words and its (1, width) projections."""
        if not self._free:
            self._grow(asked)
        slot, span = self._free.pop(), mention.span
        member, self._traits[slot] = describe(words, span.start, self.cache.step, slot, self._pronouns)
        self._vectors[slot] = asked[0]
        candidates = self._candidates(member, span)
        member = member._replace(proper=self._recall and is_name(member, candidates))
        chosen, probability = self._choose(member, asking, candidates)
        entity = self.cache.add(member, chosen)
        self._unclosed.append((span, entity.id))
        return Link(mention, entity.id, probability, " ".join(word.text for word in words), member.pronoun)

    def _candidates(self, member: Member, span: Span) -> list[CachedEntity]:
        """No bracket format can write two crossing mentions of one entity."""
        self._unclosed = [(other, entity) for other, entity in self._unclosed if other.end > span.start]
        barred = {entity for other, entity in self._unclosed if other.crosses(span)}
        return [entity for entity in self.cache.candidates(member) if entity.id not in barred]

    def _choose(
        self, member: Member, asking: Vectors, candidates: Sequence[CachedEntity]
    ) -> tuple[CachedEntity | None, float]:
        """The entity to join, or None for a new one, and the probability of that choice."""
        if not candidates:
            return None, 1.0
        builder = PairBuilder()
        builder.add(member.slot, candidates)
        logits = self._engine.link(asking, self._vectors, builder.build(self._traits)).astype(np.float64)
        if member.proper:
            logits += [name_evidence(entity, member) for entity in candidates]
        best = int(logits.argmax())
        rivals = logits if self._engine.config.loss is Loss.SOFTMAX else logits[best : best + 1]
        log_total = np.logaddexp.reduce(rivals, initial=0.0)
        probability = float(np.exp(logits[best] - log_total))
        if logits[best] > 0 if self._threshold is None else probability > self._threshold:
            return candidates[best], probability
        return None, float(np.exp(-log_total))

    def _grow(self, like: Vectors) -> None:
        old = len(self._traits)
        new = max(256, 2 * old)
        vectors = self._engine.table(new, like)
        if old:
            vectors[:old] = self._vectors
        self._vectors = vectors
        self._traits = np.pad(self._traits, ((0, new - old), (0, 0)))
        self._free.extend(reversed(range(old, new)))
