"""The table of a document's entities, from which every output takes their names and types."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from corefcli.document import Document, Mention
from corefcli.language.names import Wordings
from corefcli.language.people import FEMALE, MALE
from corefcli.language.pronouns import PRONOUN_SETS

ZERO_SIGN = "∅"

_ALIVE = ("person", "animal")
_OFTEN = 10


@dataclass(frozen=True, slots=True)
class EntityRow:
    id: str
    name: str
    aliases: tuple[str, ...]  # its proper names, the commonest first
    type: str | None
    pronouns: str  # such as she/her; empty if it has had none in the third person
    mentions: int

    @property
    def is_character(self) -> bool:
        """A person or an animal with a name, or one without who is often mentioned."""
        is_he_or_she = self.pronouns in (MALE, FEMALE)
        is_alive = self.type in _ALIVE if self.type else is_he_or_she or not self.pronouns
        is_often_mentioned = self.mentions >= _OFTEN and (is_he_or_she or self.name == "I")
        return is_alive and (bool(self.aliases) or is_often_mentioned)


EntityTable = Mapping[str, EntityRow]  # by id


class Evidence(NamedTuple):
    """What one mention says of its entity."""

    words: str  # joined by spaces
    pronoun: bool
    type: str | None = None


def describe_entity(id: str, mentions: Iterable[Evidence]) -> EntityRow:
    wordings, size = Wordings(), 0
    types: Counter[str] = Counter()
    pronouns: Counter[str] = Counter()
    for words, pronoun, type in mentions:
        size += 1
        wordings.add(words, pronoun)
        if type:
            types[type] += 1 if pronoun else 2
        if label := PRONOUN_SETS.get(words.lower()):
            pronouns[label] += 1
    commonest_type, commonest_pronouns = (max(own, key=own.__getitem__, default="") for own in (types, pronouns))
    aliases = tuple(wordings.proper_names())
    return EntityRow(id, wordings.name(), aliases, commonest_type or None, commonest_pronouns, size)


class Describer:
    """Describes entities of a document that is held whole."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._places = [(sentence, index) for sentence in document.sentences for index in range(len(sentence.words))]

    def table(self) -> EntityTable:
        """Names and types that the file gives are kept."""
        table = {}
        for entity in (entity for entity in self._document.entities if entity.mentions):
            row = self.row(entity.id, entity.mentions)
            table[entity.id] = replace(row, name=entity.name or row.name, type=entity.type)
        return table

    def row(self, id: str, mentions: Iterable[Mention]) -> EntityRow:
        return describe_entity(id, map(self.evidence, sorted(mentions, key=lambda mention: mention.span)))

    def evidence(self, mention: Mention) -> Evidence:
        words = [word for part in mention.parts for word in self._written(*part)]
        start, end = mention.span
        sentence, index = self._places[start]
        is_tagged_pronoun = end - start == 1 and index in (sentence.pronouns or ())
        return Evidence(" ".join(words) or ZERO_SIGN, not words or is_tagged_pronoun)

    def _written(self, position: int, end: int) -> Iterator[str]:
        source = self._document.source
        while position < end:
            sentence, index = self._places[position]
            token = source.multiword_token(position) if source else None
            word, size = token[:2] if token and 0 < token[1] <= end - position else (sentence.words[index], 1)
            if index not in sentence.empty_nodes:
                yield word
            position += size
