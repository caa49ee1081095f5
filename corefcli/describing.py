"""An entity's name, aliases, type and pronouns, as its mentions show them. Every output takes them from here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from corefcli.document import NARRATOR_ID, Document, Entity, EntityTable, Format, Link, Mention
from corefcli.language import PRONOUN_SETS, Language, Pronoun
from corefcli.language.names import Wordings, alias_key, parse_name

ZERO_SIGN = "∅"
_LEAST_SHOWN = 0.05  # pronouns that show a gender or number, for each that shows nothing

# A link's text, whether that is a pronoun, its type, its first span, and how many such links there are.
Evidence = tuple[str, bool, str | None, int, int, int]


def joins_in(documents: Iterable[Document]) -> bytes:
    """For each position, whether no space follows it. Empty for input that does not show its spacing."""
    joins = bytearray()
    for document in documents:
        if document.layout and len(document.layout.spaces) == document.word_count:
            joins += bytes(space != " " and not any(map(str.isspace, space or "")) for space in document.layout.spaces)
        elif document.source and document.source.format == Format.COREFUD:
            joins += bytes(map(document.source.joins_next, range(document.word_count)))
        else:
            return b""
    return bytes(joins) if any(joins) else b""


def describe_entity(id: str, mentions: Iterable[Evidence], language: Language, joins: bytes) -> Entity:
    wordings, size = Wordings(language, joins), 0
    types: Counter[str] = Counter()
    kinds: Counter[Pronoun | None] = Counter()
    for words, pronoun, type, start, end, times in mentions:
        size += times
        wordings.add(words, pronoun, start if words.count(" ") + 1 == end - start else None, times)
        kinds[language.pronoun(words)] += times
        if type:
            types[type] += times if pronoun else 2 * times
    type = max(types, key=types.__getitem__, default=None)
    label = PRONOUN_SETS.get(max(filter(PRONOUN_SETS.get, kinds), key=kinds.__getitem__, default=None), "")
    if sum(count for kind, count in kinds.items() if kind in PRONOUN_SETS) < _LEAST_SHOWN * kinds[Pronoun.OTHER]:
        label = ""  # as for "one" or "man", with a stray "he"
    name, aliases = wordings.name(), tuple(wordings.proper_names())
    names = {each: own for each in aliases if (own := parse_name(each, language)) and own.words}
    titled = next((own.gender for own in names.values() if own.gender), "")
    label = label or titled
    if id == NARRATOR_ID:
        aliases = tuple(each for each in names if each.lower() not in language.addresses)
        label = titled or label * bool(aliases)
        return Entity((), id, "person", next(iter(aliases), language.narrator), aliases, label, size, True)
    is_uncased = name.upper() == name.lower() and label not in ("they/them", "it/its") and not language.is_pronoun(name)
    is_someone = is_uncased or name.lower().replace("’", "'") in language.narrating
    return Entity((), id, type, name, aliases, label, size, is_someone, is_group=_is_group(name, kinds, language))


def _is_group(name: str, kinds: Counter[Pronoun | None], language: Language) -> bool:
    """One person may be called "they" too, but then has a name, and is never "we"."""
    words = name.lower().split()
    if not language.conjunctions.isdisjoint(words[1:-1]):
        return True
    singular = sum(kinds[kind] for kind in (Pronoun.SPEAKER, Pronoun.MASCULINE, Pronoun.FEMININE))
    is_personal = name.istitle() and not name.endswith("s") and not kinds[Pronoun.SPEAKERS]
    return kinds[Pronoun.SPEAKERS] + kinds[Pronoun.PLURAL] > singular and not is_personal


class Describer:
    """Describes entities of a document that is held whole."""

    def __init__(self, document: Document) -> None:
        self._document, self._language = document, document.language.in_text(s.words for s in document.sentences)
        self._joins = joins_in([document])
        self._places = [(sentence, index) for sentence in document.sentences for index in range(len(sentence.words))]

    def table(self) -> EntityTable:
        """Names, types and pronouns that the file gives are kept."""
        table = {}
        for entity in (entity for entity in self._document.entities if entity.mentions):
            found = replace(self.describe(entity), in_cast=entity.in_cast)
            name, pronouns = entity.name or found.name, entity.pronouns or found.pronouns
            is_renamed = alias_key(name) != alias_key(found.name) and not self._language.is_pronoun(name)
            table[entity.id] = replace(found, name=name, type=entity.type, pronouns=pronouns, is_renamed=is_renamed)
        return table

    def describe(self, entity: Entity) -> Entity:
        links = (self.link(mention, entity) for mention in sorted(entity.mentions, key=lambda each: each.span))
        evidence = ((each.text, each.pronoun, None, *each.span, 1) for each in links)
        id = NARRATOR_ID if entity.name == self._language.narrator else entity.id
        return replace(describe_entity(id, evidence, self._language, self._joins), id=entity.id)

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
