"""One document's clustering: the steps around `linker.place`, which are for dialogue, recall and file formats."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import merge

import numpy as np

from corefcli.config import Classifier, LinkOptions
from corefcli.document import Decision, Link, Mention, Quotation, Span
from corefcli.language import ENGLISH, Language
from corefcli.meic.engine import Engine, Vectors
from corefcli.meic.linker import place
from corefcli.meic.memory.archive import Archive
from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.memory.condense import CONDENSERS
from corefcli.meic.memory.entity import CachedEntity, Member
from corefcli.meic.memory.eviction import AT_PREDICTION
from corefcli.meic.memory.identity import Identity, signs_of
from corefcli.meic.memory.slots import Slots
from corefcli.meic.memory.traits import Lexicon, describe
from corefcli.meic.scorer import Scorer
from corefcli.meic.text.dialogue import arrange
from corefcli.meic.text.passages import Word
from corefcli.meic.text.spans import Site, find_quotations, reading_order, site_arrays


class Clustering:
    def __init__(self, engine: Engine, options: LinkOptions, dataset: int = 0, language: Language = ENGLISH) -> None:
        config = self._config = options.applied_to(engine.config)
        self._engine, self._dataset, self._threshold = engine, dataset, options.threshold
        self._lexicon = Lexicon.of(config, language)
        self._slots = Slots(engine.table)
        self.cache = EntityCache(
            config.max_entities,
            config.max_mentions,
            AT_PREDICTION[config.eviction],
            Archive() if config.recall else None,
            self._slots.release,  # nothing of `self`: a cycle would keep the tables past their document
            CONDENSERS[config.condense],
        )
        self._unclosed: list[tuple[Span, int]] = []

    def link(
        self, mentions: Sequence[Mention], offset: int, ready: int, words: Sequence[Word], states: np.ndarray
    ) -> list[Decision]:
        """Place the next mentions, which are in reading order and start in the first `ready` words.

        `words` and their `states` begin at position `offset`. Each quotation is placed as a mention of its speaker.
        """
        config, first_step = self._config, self.cache.step
        # A given mention may run on past the words. It is then known by its beginning.
        given = [(Site(m.span.start - offset, min(m.span.end - offset, len(words)), m.zero), m) for m in mentions]
        quotations = [(site, None) for site in find_quotations(words) if site.start < ready and config.quotations]
        own: list[tuple[Site, Mention | None]] = list(merge(quotations, given, key=lambda item: reading_order(item[0])))
        if not (sites := [site for site, _ in own]):
            return []
        queries, memories, type_logits, sketches = self._engine.embed(states, self._dataset, site_arrays(sites, config))
        slots = self._slots.take(memories, sketches)
        wholes = [site.shifted(offset) if m is None else Site(*m.span, m.zero) for site, m in own]
        spelt = [words[site.start : site.end] for site in sites]
        members: dict[int, Member] = {}  # in the order of clustering
        for step, (index, role) in enumerate(arrange(sites, words, config.dialogue), first_step):
            members[index], traits = describe(spelt[index], wholes[index], step, slots[index], self._lexicon, role)
            self._slots.traits[slots[index]] = traits
        self._unclosed = [(span, entity) for span, entity in self._unclosed if span.end > offset]
        scorer, decisions = Scorer(self._engine, config, self.cache, self._slots, [*members.values()]), {}
        for step, (index, member) in enumerate(members.items(), first_step):
            entity, probability = self._place(member, wholes[index], spelt[index], queries[index : index + 1], scorer)
            if (mention := own[index][1]) is None:
                decision: Decision = Quotation(Span(*wholes[index][:2]), str(entity.id), probability, step)
            else:
                text = "_" if mention.zero else " ".join(word.text for word in spelt[index])
                kind = None if type_logits is None else config.entity_types[type_logits[index].argmax()]
                decision = Link(
                    replace(mention, probability=probability), str(entity.id), text, member.pronoun, kind, step
                )
            decisions[index] = decision
        return [decisions[index] for index in range(len(own))]

    def _place(
        self, member: Member, site: Site, words: Sequence[Word], queries: Vectors, scorer: Scorer
    ) -> tuple[CachedEntity, float]:
        config, language = self._config, self._lexicon.language
        # No bracket format can write two crossing mentions of one entity. A quotation has no brackets.
        span = Span(site.start, site.start if site.quotation else site.end)
        barred = {entity for other, entity in self._unclosed if other.end > span.start and other.crosses(span)}
        if member.proper and not (config.recall and self._is_name(member, barred)):
            member = member._replace(proper=False)
        in_narration = not words[0].quoted and not words[0].speaker
        signs = signs_of(" ".join([word.text for word in words]), member.pronoun, in_narration, language)
        has_signs = config.recall and not site.quotation and not site.zero and any(signs)

        def weigh(candidates: list[CachedEntity]) -> tuple[list[CachedEntity], list[float]]:
            allowed = [each for each in candidates if each.id not in barred] if barred else candidates
            return scorer.weigh(
                queries, allowed, lambda e: e.identity.evidence(signs) if has_signs and e.identity else 0
            )

        entity, probability = place(member, self.cache, weigh, config.loss, self._threshold)
        self._slots.assign(member, entity)
        if span.end - span.start > 1:  # or nothing can cross it
            self._unclosed.append((span, entity.id))
        if has_signs:
            entity.identity = entity.identity or Identity(language)
            entity.identity.add(signs)
        if config.classifier is Classifier.LINEAR:  # its latest member holds the mean of an entity's mentions
            vectors, count = self._slots.vectors, entity.mention_count
            vectors[member.slot] += (vectors[entity.latest_before] - vectors[member.slot]) * (1 - 1 / count)
        return entity, probability

    def _is_name(self, member: Member, barred: set[int]) -> bool:
        """A capital may only open a sentence: "It" is no name where "it" is a mention too."""
        if member.text not in self._slots.common:
            return True
        entities, text = (each for each in self.cache.candidates(member) if each.id not in barred), member.text
        return not [other for entity in entities for other in entity.members if other.text == text and not other.proper]
