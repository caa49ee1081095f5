"""An entity's name, aliases, type and pronouns, as its mentions show them. Every output takes them from here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from corefcli.document import Document, Entity, EntityTable, Link, Mention
from corefcli.language import PRONOUN_SETS, Language
from corefcli.language.names import Wordings

ZERO_SIGN = "∅"

Evidence = tuple[str, bool, str | None]  # a link's text, whether that is a pronoun, and its type


def describe_entity(id: str, mentions: Iterable[Evidence], language: Language) -> Entity:
    wordings, size = Wordings(language), 0
    types: Counter[str] = Counter()
    pronouns: Counter[str] = Counter()
    for words, pronoun, type in mentions:
        size += 1
        wordings.add(words, pronoun)
        if type:
            types[type] += 1 if pronoun else 2
        if label := PRONOUN_SETS.get(language.pronoun(words)):
            pronouns[label] += 1
    type, label = (max(own, key=own.__getitem__, default="") for own in (types, pronouns))
    name, aliases = wordings.name(), tuple(wordings.proper_names())
    is_uncased = name.upper() == name.lower() and label not in ("they/them", "it/its") and not language.is_pronoun(name)
    return Entity(
        (),
        id,
        type or None,
        name,
        aliases,
        label,
        size,
        is_uncased or name.lower().replace("’", "'") in language.narrating,
    )


class Describer:
    """Describes entities of a document that is held whole."""

    def __init__(self, document: Document) -> None:
        self._document, self._language = document, document.language.in_text(s.words for s in document.sentences)
        self._places = [(sentence, index) for sentence in document.sentences for index in range(len(sentence.words))]

    def table(self) -> EntityTable:
        """Names, types and pronouns that the file gives are kept."""
        table = {}
        for entity in (entity for entity in self._document.entities if entity.mentions):
            found = self.describe(entity)
            table[entity.id] = replace(
                found, name=entity.name or found.name, type=entity.type, pronouns=entity.pronouns or found.pronouns
            )
        return table

    def describe(self, entity: Entity) -> Entity:
        links = (self.link(mention, entity) for mention in sorted(entity.mentions, key=lambda each: each.span))
        return describe_entity(entity.id, ((each.text, each.pronoun, None) for each in links), self._language)

    def link(self, mention: Mention, entity: Entity) -> Link:
        words = [word for part in mention.parts for word in self._written(*part)]
        start, end = mention.span
        sentence, index = self._places[start]
        is_tagged_pronoun = end - start == 1 and index in (sentence.pronouns or ())
        return Link(mention, entity.id, " ".join(words) or ZERO_SIGN, not words or is_tagged_pronoun, entity.type)

    def _written(self, position: int, end: int) -> Iterator[str]:
        source = self._document.source
        while position < end:
            sentence, index = self._places[position]
            token = source.multiword_token(position) if source else None
            word, size = token[:2] if token and 0 < token[1] <= end - position else (sentence.words[index], 1)
            if index not in sentence.empty_nodes:
                yield word
            position += size
