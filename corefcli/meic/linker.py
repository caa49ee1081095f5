"""Incremental clustering at prediction: each mention joins the best of its candidates, or opens a new entity."""

from collections import deque
from collections.abc import Sequence
from heapq import merge
from itertools import islice
from math import exp
from operator import add

import numpy as np

from corefcli.config import ENGLISH, Classifier, LinkOptions, Loss
from corefcli.document import Link, Mention, Span
from corefcli.meic.engine import Engine, Vectors
from corefcli.meic.memory.archive import Archive
from corefcli.meic.memory.block import PairBlock, block_length
from corefcli.meic.memory.cache import RECALLED_CANDIDATES, EntityCache
from corefcli.meic.memory.condense import CONDENSERS
from corefcli.meic.memory.entity import CachedEntity, Member
from corefcli.meic.memory.eviction import AT_PREDICTION
from corefcli.meic.memory.features import feature_set
from corefcli.meic.memory.identity import Identity, Signs, signs_of
from corefcli.meic.memory.naming import is_name, name_evidence
from corefcli.meic.memory.pairs import PairBuilder
from corefcli.meic.memory.slots import Slots
from corefcli.meic.memory.traits import Lexicon, describe
from corefcli.meic.text.dialogue import arrange
from corefcli.meic.text.passages import Word
from corefcli.meic.text.spans import Site, find_quotations, reading_order, site_arrays

_MARGIN = 2.0  # the logits by which a shortlisted choice must trail the best to be ruled out


class Linker:
    """One document's clustering."""

    def __init__(self, engine: Engine, options: LinkOptions, dataset: int = 0) -> None:
        config = self._config = options.applied_to(engine.config)
        self._engine = engine
        self._dataset = dataset
        self._threshold = options.threshold
        self._lexicon = Lexicon.of(config)
        is_english = not config.datasets or config.datasets[dataset].language == ENGLISH
        self._knows_people = config.recall and config.features >= 2 and is_english
        self._averages = config.classifier is Classifier.LINEAR
        self._slots = Slots(engine.table)
        self.cache = EntityCache(
            config.max_entities,
            config.max_mentions,
            AT_PREDICTION[config.eviction],
            Archive() if config.recall else None,
            self._slots.release,  # nothing of `self`: a cycle would keep the tables past their document
            CONDENSERS[config.condense],
        )
        self._block: PairBlock | None = None
        self._waiting: deque[Member] = deque()  # the mentions that have a slot and are still to be placed
        self._unclosed: list[tuple[Span, int]] = []
        self._numbered = 0

    def link(
        self, mentions: Sequence[Mention], offset: int, ready: int, words: Sequence[Word], states: np.ndarray
    ) -> list[Link]:
        """Place the next mentions, which are in reading order and start in the first `ready` words.

        `words` and their `states` begin at position `offset`.
        """
        config = self._config
        # A given mention may run on past the words. It is then known by its beginning.
        sites = [Site(m.span.start - offset, min(m.span.end - offset, len(words)), m.zero) for m in mentions]
        quotations = [site for site in find_quotations(words) if site.start < ready] if config.quotations else []
        if not sites and not quotations:
            return []
        own: list[tuple[Site, Mention | None]] = list(zip(sites, mentions, strict=True))
        own = list(merge(((site, None) for site in quotations), own, key=lambda item: reading_order(item[0])))
        sites = [site for site, _ in own]
        queries, memories, type_logits, sketches = self._engine.embed(states, self._dataset, site_arrays(sites, config))
        self._unclosed = [(span, entity) for span, entity in self._unclosed if span.end > offset]
        slots = self._slots.take(memories, sketches)
        order, traits = arrange(sites, words, config.dialogue), []
        wholes = [site.shifted(offset) if m is None else Site(*m.span, m.zero) for site, m in own]
        for step, (index, role) in enumerate(order, self.cache.step):
            own_words = words[sites[index].start : sites[index].end]
            member, own_traits = describe(own_words, wholes[index], step, slots[index], self._lexicon, role)
            self._waiting.append(member)
            traits.append(own_traits)
        self._slots.traits[[member.slot for member in self._waiting]] = traits
        self._block, placed = None, {}
        for index, _ in order:
            step, own_words = self.cache.step, words[sites[index].start : sites[index].end]
            placed[index] = step, *self._place(wholes[index], own_words, queries[index : index + 1])
        links = []
        for index, (site, mention) in enumerate(own):
            step, member, entity, probability = placed[index]
            if entity.number is None:
                entity.number, self._numbered = self._numbered, self._numbered + 1
            if mention is None:
                quotation = Mention((Span(offset + site.start, offset + site.end),))
                links.append(Link(quotation, entity.number, probability, "", True, quotation=True, step=step))
                continue
            text = "_" if mention.zero else " ".join(word.text for word in words[site.start : site.end])
            kind = None if type_logits is None else config.entity_types[type_logits[index].argmax()]
            links.append(Link(mention, entity.number, probability, text, member.pronoun, kind, step=step))
        return links

    def _place(self, site: Site, words: Sequence[Word], queries: Vectors) -> tuple[Member, CachedEntity, float]:
        """Cluster the next waiting mention, given its words and its (1, width) queries."""
        member = self._waiting[0]
        span = Span(site.start, site.start if site.quotation else site.end)  # a quotation has no brackets to cross
        candidates = self._candidates(member, span)
        if member.proper and not (self._config.recall and is_name(member, candidates)):
            member = member._replace(proper=False)
        signs = None
        if self._knows_people and not site.quotation:
            in_narration = not words[0].quoted and not words[0].speaker
            signs = signs_of(" ".join([word.text for word in words]), member.pronoun, in_narration)
        chosen, probability = self._choose(*self._weigh(member, signs, queries, candidates))
        if self._averages and chosen:
            vectors, count = self._slots.vectors, chosen.mention_count
            vectors[member.slot] = (count * vectors[chosen.members[-1].slot] + vectors[member.slot]) / (count + 1)
        entity = self._slots.owners[member.slot] = self.cache.add(member, chosen)
        self._waiting.popleft()
        if signs and any(signs):
            entity.identity = entity.identity or Identity()
            entity.identity.add(signs)
        self._unclosed.append((span, entity.id))
        return member, entity, probability

    def _weigh(
        self, member: Member, signs: Signs | None, queries: Vectors, candidates: list[CachedEntity]
    ) -> tuple[list[CachedEntity], list[float]]:
        """The candidates that count, with their logits. The clusterer is spared those that a shortlist rules out."""
        if not candidates:
            return [], []
        block = self._block_for(member, candidates)
        if size := self._config.shortlist:
            candidates, rough = block.shortlist(member.slot, candidates, self._slots.owners, size)
        evidence = _evidence(member, signs, candidates)
        if size:
            rough = list(map(add, rough, evidence))
            least = max(0.0, *rough) - _MARGIN
            close = [index for index, logit in enumerate(rough) if logit > least]
            if len(close) + (least < 0) == 1:  # a new entity has the logit 0
                return candidates, rough
            candidates, evidence = [candidates[index] for index in close], [evidence[index] for index in close]
        builder = PairBuilder(self._config)
        builder.add(member.slot, candidates)
        logits = self._engine.link(queries, self._slots.vectors, builder.build(block)).tolist()
        return candidates, list(map(add, logits, evidence))

    def _candidates(self, member: Member, span: Span) -> list[CachedEntity]:
        """No bracket format can write two crossing mentions of one entity."""
        barred = {entity for other, entity in self._unclosed if other.end > span.start and other.crosses(span)}
        candidates = self.cache.candidates(member)
        return [entity for entity in candidates if entity.id not in barred] if barred else candidates

    def _block_for(self, member: Member, candidates: Sequence[CachedEntity]) -> PairBlock:
        """A block foresees which entities will be recalled. Where it was wrong, a new one is made."""
        last = [entity.members[0].slot for entity in candidates[-RECALLED_CANDIDATES:]]
        if self._block is None or not self._block.has(member.slot, last):
            members = [each.slot for entity in self.cache.entities for each in entity.members]
            coming = list(islice(self._waiting, block_length(len(members))))
            recalled = dict.fromkeys(entity for each in coming for entity in self.cache.recallable(each))
            members += [each.slot for entity in recalled for each in entity.members]
            slots, features = [each.slot for each in coming], feature_set(self._config.context_features)
            self._block = PairBlock(features, self._slots.traits, slots, members + slots)
            if self._config.shortlist:
                self._block.rank(self._slots.sketches, self._engine.feature_scores())
        return self._block

    def _choose(self, candidates: Sequence[CachedEntity], logits: list[float]) -> tuple[CachedEntity | None, float]:
        """The entity to join, or None for a new one, and the probability of that choice."""
        if not candidates:
            return None, 1.0
        best = max(logits)
        top = max(best, 0.0)
        rivals = logits if self._config.loss is Loss.SOFTMAX else [best]
        total = exp(-top) + sum([exp(logit - top) for logit in rivals])
        probability = exp(best - top) / total
        if best > 0 if self._threshold is None else probability > self._threshold:
            return candidates[logits.index(best)], probability
        return None, exp(-top) / total


def _evidence(member: Member, signs: Signs | None, candidates: Sequence[CachedEntity]) -> list[float]:
    """What each entity's counts add to its logit."""
    if signs and any(signs):
        return [entity.identity.evidence(signs) if entity.identity else 0.0 for entity in candidates]
    if signs is None and member.proper:
        return [name_evidence(entity, member) for entity in candidates]
    return [0.0] * len(candidates)
