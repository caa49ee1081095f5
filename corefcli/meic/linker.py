"""Incremental clustering at prediction: each mention joins the best of its candidates, or opens a new entity."""

from collections.abc import Sequence
from heapq import merge

import numpy as np

from corefcli.config import ENGLISH, Classifier, LinkOptions, Loss
from corefcli.document import Link, Mention, Span
from corefcli.meic.engine import Engine, Vectors
from corefcli.meic.memory.archive import Archive
from corefcli.meic.memory.cache import EntityCache
from corefcli.meic.memory.condense import CONDENSERS
from corefcli.meic.memory.entity import CachedEntity, Member
from corefcli.meic.memory.eviction import AT_PREDICTION
from corefcli.meic.memory.identity import Identity, signs_of
from corefcli.meic.memory.naming import is_name, name_evidence
from corefcli.meic.memory.pairs import PairBuilder
from corefcli.meic.memory.traits import Lexicon, Traits, describe
from corefcli.meic.text.dialogue import Role, arrange
from corefcli.meic.text.passages import Word
from corefcli.meic.text.spans import Site, find_quotations, reading_order, site_arrays


class Linker:
    """One document's clustering. Each kept mention has a slot in two tables, which a later one reuses."""

    def __init__(self, engine: Engine, options: LinkOptions, dataset: int = 0) -> None:
        config = self._config = options.applied_to(engine.config)
        self._engine = engine
        self._dataset = dataset
        self._threshold = options.threshold
        self._lexicon = Lexicon.of(config)
        is_english = not config.datasets or config.datasets[dataset].language == ENGLISH
        self._knows_people = config.recall and config.features >= 2 and is_english
        self._averages = config.classifier is Classifier.LINEAR
        free: list[int] = []
        self._free = free
        self.cache = EntityCache(
            config.max_entities,
            config.max_mentions,
            AT_PREDICTION[config.eviction],
            Archive() if config.recall else None,
            lambda member: free.append(member.slot),  # no `self`: a cycle would keep the tables past their document
            CONDENSERS[config.condense],
        )
        self._vectors: Vectors = None
        self._traits = np.zeros((0, len(Traits._fields)), np.int64)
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
        queries, memories, type_logits = self._engine.embed(states, self._dataset, site_arrays(sites, config))
        self._unclosed = [(span, entity) for span, entity in self._unclosed if span.end > offset]
        placed = {}
        for index, role in arrange(sites, words, config.dialogue):
            site, mention = own[index]
            whole = site.shifted(offset) if mention is None else Site(*mention.span, mention.zero)
            row = slice(index, index + 1)
            step, own_words = self.cache.step, words[site.start : site.end]
            placed[index] = step, *self._place(whole, own_words, role, queries[row], memories[row])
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

    def _place(
        self, site: Site, words: Sequence[Word], role: Role, queries: Vectors, memories: Vectors
    ) -> tuple[Member, CachedEntity, float]:
        """Cluster one mention, given its words and its (1, width) projections."""
        if not self._free:
            self._grow(memories)
        slot = self._free.pop()
        member, self._traits[slot] = describe(words, site, self.cache.step, slot, self._lexicon, role)
        span = Span(site.start, site.start if site.quotation else site.end)  # a quotation has no brackets to cross
        candidates = self._candidates(member, span)
        member = member._replace(proper=self._config.recall and is_name(member, candidates))
        signs, evidence = None, None
        if self._knows_people and not site.quotation:
            in_narration = not words[0].quoted and not words[0].speaker
            signs = signs_of(" ".join(word.text for word in words), member.pronoun, in_narration)
            if any(signs):
                evidence = [entity.identity.evidence(signs) if entity.identity else 0.0 for entity in candidates]
        elif member.proper:
            evidence = [name_evidence(entity, member) for entity in candidates]
        chosen, probability = self._choose(member, queries, candidates, evidence)
        self._vectors[slot] = memories[0]
        if self._averages and chosen:
            earlier, count = self._vectors[chosen.members[-1].slot], chosen.mention_count
            self._vectors[slot] = (count * earlier + memories[0]) / (count + 1)
        entity = self.cache.add(member, chosen)
        if signs and any(signs):
            entity.identity = entity.identity or Identity()
            entity.identity.add(signs)
        self._unclosed.append((span, entity.id))
        return member, entity, probability

    def _candidates(self, member: Member, span: Span) -> list[CachedEntity]:
        """No bracket format can write two crossing mentions of one entity."""
        barred = {entity for other, entity in self._unclosed if other.end > span.start and other.crosses(span)}
        return [entity for entity in self.cache.candidates(member) if entity.id not in barred]

    def _choose(
        self, member: Member, queries: Vectors, candidates: Sequence[CachedEntity], evidence: Sequence[float] | None
    ) -> tuple[CachedEntity | None, float]:
        """The entity to join, or None for a new one, and the probability of that choice."""
        if not candidates:
            return None, 1.0
        builder = PairBuilder(self._config)
        builder.add(member.slot, candidates)
        logits = self._engine.link(queries, self._vectors, builder.build(self._traits)).astype(np.float64)
        if evidence:
            logits += evidence
        best = int(logits.argmax())
        rivals = logits if self._config.loss is Loss.SOFTMAX else logits[best : best + 1]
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
