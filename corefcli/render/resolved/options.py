"""Going through a document's mentions, and finding for each the earlier phrases that could take its place."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import log, log1p
from typing import NamedTuple

from corefcli.chunks import Chunk
from corefcli.document import ALIVE, Entity, EntityTable, Sentence, Span
from corefcli.language import ENGLISH, FEMALE, MALE, PRONOUN_SETS, Pronoun
from corefcli.language.english.phrases import OWN_VOICE, Phrase, Word, is_predicate, is_quantified, phrase_of
from corefcli.language.english.pronouns import Slot, names_itself, slot_of
from corefcli.language.english.tagging import Tag, tag
from corefcli.language.quotations import QuoteTracker
from corefcli.render.resolved.confidence import DOUBT
from corefcli.render.surface import Surface

_KEPT = 3  # descriptions of an entity, and as many names
_RECENT = 40  # mentions among which rivals are counted
_UNSTATED = 0.97  # stands for the probability of a predicted link that has none
_LONGEST_MENTION = 60


@dataclass
class Source:
    """A phrase of an entity, and how sure the entity's links have been since."""

    phrase: Phrase
    characters: Span
    position: int
    sentence: int
    voice: object
    opening: float  # the probability of its own link
    is_first: bool
    in_heading: bool
    is_subject: bool
    weakest: float = 1.0
    doubt: float = 0.0  # the sum of the links' negative logarithms
    links: int = 0


class Option(NamedTuple):
    source: Source
    features: dict[str, float] | None  # None where the links are annotation, and so are right


class Occurrence(NamedTuple):
    entity: Entity
    characters: Span  # in the document, with the contraction that follows
    position: int
    slot: Slot | None  # for a pronoun that may be replaced
    phrase: Phrase | None
    options: list[Option]


class Read(NamedTuple):
    sentence: Sentence
    start: int  # in characters of the document
    occurrences: Iterator[Occurrence]  # they have to be taken before the next sentence is


@dataclass
class _Memory:
    sources: list[Source] = field(default_factory=list)
    last: Span = field(default_factory=lambda: Span(-9, -9))
    mentions: int = 0
    is_bound: bool = False  # by a quantifier
    kinds: dict[Pronoun, int] = field(default_factory=lambda: defaultdict(int))


class _Marked(NamedTuple):
    span: Span  # in its sentence
    entity: Entity
    probability: float | None


class OptionFinder:
    """For the chunks of one document."""

    def __init__(self, table: EntityTable) -> None:
        self._table, self._tracker = table, QuoteTracker(ENGLISH)
        self._memories: dict[str, _Memory] = defaultdict(_Memory)
        self._recent: deque[tuple[int, int, str, Pronoun, str]] = deque(maxlen=_RECENT)
        self._characters = self._position = self._sentence = 0

    def read(self, chunk: Chunk, surface: Surface) -> Iterator[Read]:
        document, offset = chunk.document, 0
        self._is_predicted = bool(document.provenance or document.conventions)
        mentions = sorted(
            ((m, self._table[e.id]) for e in document.entities for m in e.mentions), key=lambda m: m[0].order
        )
        starts = [mention.span.start for mention, _ in mentions]
        is_spaced = bool(document.layout) or any(map(int.__eq__, surface.ends, surface.starts[1:]))
        for sentence in document.sentences:
            positions = [at for at in range(offset, offset + len(sentence.words)) if surface.words[at]]
            texts = [sentence.words[at - offset] for at in positions]
            own = mentions[bisect_left(starts, offset) : bisect_left(starts, offset := offset + len(sentence.words))]
            spans = ((Span(*(bisect_left(positions, at) for at in m.span)), m, entity) for m, entity in own)
            marked = [_Marked(span, e, m.probability) for span, m, e in spans if span[0] < span[1] and not m.parts[1:]]
            places = [Span(surface.starts[at], surface.ends[at]) for at in positions]
            gaps = (surface.text[a.end : b.start] for a, b in zip(places, [*places[1:], Span(0, 0)], strict=False))
            joins = [not any(map(str.isspace, gap[:9])) if is_spaced else None for gap in gaps]
            words = list(map(Word, texts, tag(texts), joins)) if marked else []
            speaker = sentence.speakers[0] if sentence.speakers else None
            voices = [
                (speaker, each.inside and each.turn) for each in self._tracker.read(texts, sentence.opens_paragraph)
            ]
            places = [Span(self._characters + start, self._characters + end) for start, end in places]
            if places:
                yield Read(sentence, places[0].start, self._occurrences(words, places, voices, marked))
            self._position, self._sentence = self._position + len(texts), self._sentence + 1
        self._characters += len(surface.text)

    def _occurrences(
        self, words: list[Word], places: list[Span], voices: Sequence[object], marked: list[_Marked]
    ) -> Iterator[Occurrence]:
        for number, ((start, end), entity, stated) in enumerate(marked):
            own, position = words[start : min(end, start + _LONGEST_MENTION)], self._position + start
            memory = self._memories[entity.id] if entity.size > 1 else _Memory()
            kind = ENGLISH.pronoun(own[0].text) if end - start == 1 and ENGLISH.is_pronoun(own[0].text) else None
            is_person = entity.type == "person" or (not entity.type and entity.pronouns in (MALE, FEMALE))
            phrase = None if kind is not None else phrase_of(own, next(iter(words[end : end + 1]), None), is_person)
            opens = number > 0 and marked[number - 1].span.start == start
            slot = slot_of(words, start, opens) if kind else None
            gap = position - memory.last.end  # less than 0 within another mention of the entity
            describes = bool(phrase) and (is_predicate(words[:start][-4:]) or (0 <= gap <= 1 and start > 0))
            later = [each.span for each in marked[number + 1 : number + 9] if each.entity is entity]
            probability = _UNSTATED if stated is None else stated
            options = []
            if self._may_go(slot, phrase, describes, gap, words[end:][:9], later, end) and not memory.is_bound:
                for rank, source in enumerate(reversed(memory.sources)):
                    if self._fits(source, slot, phrase, entity, voices[start], [words[slice(*each)] for each in later]):
                        features = self._features(
                            source, rank, slot, entity, memory, probability, position, voices[start]
                        )
                        options.append(Option(source, features if self._is_predicted or stated is not None else None))
            characters = Span(places[start].start, places[end - 1 + bool(slot and slot.verb)].end)
            yield Occurrence(entity, characters, position, slot, phrase, options)

            for source in memory.sources:
                source.weakest, source.links = min(source.weakest, probability), source.links + 1
                source.doubt -= log(max(probability, 0.01))
            if phrase and gap >= 0 and (phrase.is_name or not describes):
                in_heading = words[-1].text[-1].isalnum() and not any(each.tag is Tag.VERB for each in words)
                in_heading = in_heading or (words[-1].text.isupper() and words[0].text.isupper() and len(words) > 2)
                where = characters, position, self._sentence, voices[start]
                self._keep(memory, Source(phrase, *where, probability, not memory.mentions, in_heading, not start))
            if kind:
                memory.kinds[kind] += 1
            memory.is_bound = is_quantified(own) or (memory.is_bound and (phrase is None or describes))
            memory.last, memory.mentions = (
                Span(position, max(memory.last.end, position + end - start)),
                memory.mentions + 1,
            )
            kind = (
                Pronoun.PLURAL if phrase and phrase.is_plural else kind or _kind_of(entity) if phrase or kind else None
            )
            if kind is not None:
                self._recent.append((position, self._sentence, entity.id, kind, phrase.text if phrase else ""))

    @staticmethod
    def _may_go(
        slot: Slot | None,
        phrase: Phrase | None,
        describes: bool,
        gap: int,
        after: list[Word],
        later: list[Span],
        end: int,
    ) -> bool:
        if slot:
            return gap >= 0 and not (slot.is_object and gap <= 1) and not (later and names_itself(after))
        is_short = phrase is not None and phrase.is_definite and not phrase.is_name and not phrase.is_cut
        return is_short and not describes and gap > 1 and not any(each.start <= end + 2 for each in later)

    @staticmethod
    def _fits(
        source: Source, slot: Slot | None, own: Phrase | None, entity: Entity, voice: object, later: list[list[Word]]
    ) -> bool:
        """In number, in gender and in who is speaking; and it must not say "the budget is the budget"."""
        phrase = source.phrase
        if phrase.owner in OWN_VOICE and source.voice != voice:
            return False
        if slot is None:
            return own is not None and phrase.is_name and own.is_plural == (phrase.is_plural and entity.is_alive)
        if not phrase.is_name and any(word.text.lower() == phrase.head for each in later[:1] for word in each):
            return False
        if slot.kind is Pronoun.PLURAL:
            return phrase.is_plural
        if entity.type and entity.type != "animal" and (entity.type == "person") == (slot.kind is Pronoun.NEUTER):
            return False
        if slot.kind is Pronoun.NEUTER:
            return not phrase.is_plural or (phrase.is_name and not entity.is_alive)
        return not phrase.is_plural and {PRONOUN_SETS[slot.kind], entity.pronouns} != {MALE, FEMALE}

    @staticmethod
    def _keep(memory: _Memory, new: Source) -> None:
        """A heading's wording serves only until the text has another."""
        if new.in_heading and memory.sources:
            return
        others = [each for each in memory.sources if each.phrase.text != new.phrase.text and not each.in_heading]
        alike = [each for each in others if each.phrase.is_name == new.phrase.is_name]
        memory.sources = [each for each in others if len(alike) < _KEPT or each is not alike[0]] + [new]

    def _features(
        self,
        source: Source,
        rank: int,
        slot: Slot | None,
        entity: Entity,
        memory: _Memory,
        probability: float,
        position: int,
        voice: object,
    ) -> dict[str, float]:
        phrase, kind = source.phrase, slot.kind if slot else _kind_of(entity)
        alike = [each for each in self._recent if each[2] != entity.id and each[3] in (kind, _ANYONE.get(kind))]
        between = {each[2] for each in alike if each[0] > source.position}
        nearby = {each[2] for each in alike if self._sentence - each[1] <= 1}
        is_thing = kind in (Pronoun.NEUTER, Pronoun.PLURAL)
        others = sum(count for own, count in memory.kinds.items() if own is not kind)
        return {
            "bias": 1,
            kind.name.lower() if slot else "description": 1,
            "own link": _odds(probability),
            "own link of a thing": _odds(probability) * is_thing,
            "weakest link between": _odds(source.weakest),
            "doubt between": log1p(source.doubt),
            "links between": log1p(source.links),
            "links between, of a thing": log1p(source.links) * is_thing,
            "source's link": _odds(source.opening) * (not source.is_first),
            "source opens the entity": source.is_first,
            "phrases between": log1p(rank),
            "sentences between": log1p(self._sentence - source.sentence),
            "same sentence": self._sentence == source.sentence,
            "words since the last mention": log1p(max(0, position - memory.last.end)),
            "rivals between": log1p(len(between)),
            "rivals nearby": log1p(len(nearby)),
            "a rival has the phrase": any(each[4] == phrase.text for each in alike),
            "other pronouns": others / (1 + sum(memory.kinds.values())),
            "name": phrase.is_name,
            "cut": phrase.is_cut,
            "owns": bool(slot and slot.owns),
            "owns, in the same sentence": bool(slot and slot.owns) and self._sentence == source.sentence,
            "abstract": entity.type in ("abstract", "event", "time"),
            "source opens its sentence": source.is_subject,
            "next mention": not source.links and self._sentence - source.sentence <= 1,
            "other voice": source.voice != voice,
            "light verb": kind is Pronoun.NEUTER and bool(slot and slot.is_light),
            "object": is_thing and bool(slot and slot.is_object),
            "a thing owns": is_thing and bool(slot and slot.owns),
            "a person's name": phrase.is_name and not is_thing,
            "people": kind is Pronoun.PLURAL and entity.is_alive,
            "long phrase": not phrase.is_name and phrase.text.count(" ") > 2,
            "doubt about a thing": log1p(source.doubt) * is_thing,
            "sentences from a thing": log1p(self._sentence - source.sentence) * is_thing,
            DOUBT: 1 - probability,
        }


_ANYONE = {Pronoun.MASCULINE: Pronoun.OTHER, Pronoun.FEMININE: Pronoun.OTHER}


def _kind_of(entity: Entity) -> Pronoun:
    """The pronoun that would stand for it; `OTHER` for someone of no known gender."""
    known = (kind for kind in _ANYONE if PRONOUN_SETS[kind] == entity.pronouns)
    return next(known, Pronoun.OTHER if entity.type in ALIVE else Pronoun.NEUTER)


def _odds(probability: float) -> float:
    probability = min(max(probability, 0.05), 0.999)
    return log(probability / (1 - probability))
