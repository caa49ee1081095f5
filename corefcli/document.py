"""Documents and their coreference, independent of any file format.

A *position* counts the words of a whole document from 0. CorefUD's empty nodes have positions like any other word;
its multiword-token ranges do not. Every span is half-open, like a Python slice.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from statistics import mode
from typing import Any, NamedTuple, Self, TypeVar

from corefcli.language import ENGLISH, FEMALE, MALE, Language, Pronoun

T = TypeVar("T")

ENTITY_TYPES = tuple("person place organization animal plant object substance time number abstract event".split())
ALIVE = ("person", "animal")
MEMBER = "SplitAnte"  # the kind of relation from a member to its group
NARRATOR_ID = "narrator"  # of the entity that says "I" outside quotations
_OFTEN = 10  # mentions


class Format(StrEnum):
    """The names of the formats that other code refers to. `formats/registry.py` has them all."""

    CONLL2012 = "conll2012"
    COREFUD = "corefud"
    JSONLINES = "jsonlines"
    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    EPUB = "epub"
    DOCX = "docx"
    PDF = "pdf"
    SUBTITLES = "subtitles"
    RECORDS = "records"
    BRAT = "brat"
    TAGGED = "tagged"
    RESOLVED = "resolved"


class Span(NamedTuple):
    """The words at positions `start <= p < end`."""

    start: int
    end: int

    def crosses(self, other: "Span") -> bool:
        """Whether the spans overlap with neither inside the other."""
        return self.start < other.start < self.end < other.end or other.start < self.start < other.end < self.end


def join_adjacent(parts: Iterable[Span]) -> tuple[Span, ...]:
    """Spans in order, with those that have no gap between them made one."""
    joined: list[Span] = []
    for part in parts:
        if joined and part.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, part.end)
        else:
            joined.append(part)
    return tuple(joined)


@dataclass(frozen=True, slots=True)
class Mention:
    parts: tuple[Span, ...]  # in order; more than one only if the mention is discontinuous
    head: int | None = None  # a position; None where the file gives no head
    zero: str | None = None  # for a predicted zero, which has no empty node yet: its relation to the word in `parts`
    probability: float | None = field(default=None, compare=False)  # see `Link`
    written: tuple[str, ...] = field(default=(), compare=False)  # the fields of its bracket in a CorefUD file

    @property
    def span(self) -> Span:
        """From the first word to the last, gaps included."""
        parts = self.parts
        return parts[0] if len(parts) == 1 else Span(parts[0].start, parts[-1].end)

    @property
    def order(self) -> tuple[int, int]:
        """A key that sorts by first word, outer mentions first."""
        return self.parts[0].start, -self.parts[-1].end

    def shifted(self, offset: int) -> Self:
        parts = tuple(Span(start + offset, end + offset) for start, end in self.parts)
        return replace(self, parts=parts, head=None if self.head is None else self.head + offset)


@dataclass(frozen=True, slots=True)
class Entity:
    mentions: tuple[Mention, ...]
    id: str = ""  # as the file spells it. A `Document` numbers those that have none
    type: str | None = None  # person, place and so on: CorefUD's etype
    # The rest is for the whole document, and is empty until the entity has been described or a file gives it.
    name: str = field(default="", compare=False)
    aliases: tuple[str, ...] = field(default=(), compare=False)  # its proper names, the commonest first
    pronouns: str = field(default="", compare=False)  # such as she/her
    size: int = field(default=0, compare=False)  # its number of mentions
    is_someone: bool = field(default=False, compare=False)  # with no name or gender: "I", or in an uncased script
    is_renamed: bool = field(default=False, compare=False)  # whether its name is the reader's, and not the text's
    is_group: bool = field(default=False, compare=False)
    in_cast: bool | None = field(default=None, compare=False)  # where a reader has said whether it is a character

    @property
    def is_alive(self) -> bool:
        return self.type in ALIVE if self.type else self.pronouns in (MALE, FEMALE, "")

    @property
    def is_character(self) -> bool:
        """A person or an animal with a name, or one without who is often mentioned."""
        if self.in_cast is not None:
            return self.in_cast
        is_often_mentioned = self.size >= _OFTEN and (self.pronouns in (MALE, FEMALE) or self.is_someone)
        return self.is_alive and not self.is_group and (bool(self.aliases) or is_often_mentioned)


EntityTable = Mapping[str, Entity]  # by id. They are described, and their mentions are left out


class Quotation(NamedTuple):
    span: Span  # with its marks. It may run on past the end of a chunk
    entity: str | None  # the speaker's id
    probability: float | None = None  # that the speaker is right
    step: int = 0  # as a `Link` has it
    addressee: str | None = None

    def mapped(self, heir: Callable[[str], str | None]) -> "Quotation":
        """With other ids for both people. No one is their own addressee."""
        speaker, addressee = (id and heir(id) for id in (self.entity, self.addressee))
        probability = self.probability if speaker else None
        return self._replace(
            entity=speaker, probability=probability, addressee=None if addressee == speaker else addressee
        )


class Relation(NamedTuple):
    """Between two entities, by their ids."""

    kind: str  # Bridge, or SplitAnte for a member of a group
    antecedent: str
    anaphor: str
    position: int  # of the word at which it is stated
    label: str = ""


class Place(NamedTuple):
    """Where a word stands in its file."""

    kind: str  # page or time
    value: int | str


@dataclass(frozen=True, slots=True)
class EmptyNode:
    """A CorefUD word with no surface form, such as a dropped subject."""

    id: str  # the ID column, such as "8.1"
    deps: tuple[tuple[str, str], ...] = ()  # (parent's ID, relation) from the DEPS column


@dataclass(frozen=True, slots=True)
class Sentence:
    words: tuple[str, ...]  # as people write them, with a format's escapes (-LRB-, /.) undone
    speakers: tuple[str | None, ...] | None = None  # one for each word; None where the file names nobody
    empty_nodes: Mapping[int, EmptyNode] = field(default_factory=dict)  # by index into `words`
    escapes: Mapping[int, str] = field(default_factory=dict)  # the file's spelling where it differs, by index
    # By index, from UPOS and FEATS; None where the file has no tags.
    pronouns: Mapping[int, Pronoun] | None = field(default=None, compare=False)
    opens_paragraph: bool = field(default=False, compare=False)  # never true where the file marks no paragraphs
    chapter: str | None = field(default=None, compare=False)  # the title, on the first sentence of a chapter's heading
    places: Mapping[int, Place] = field(default_factory=dict, compare=False)  # by the index from which on each holds

    def select(self, kept: Sequence[int]) -> "Sentence":
        """The words at these indices."""

        def moved(values: Mapping[int, T]) -> dict[int, T]:
            return {new: values[old] for new, old in enumerate(kept) if old in values}

        return Sentence(
            tuple(self.words[index] for index in kept),
            self.speakers and tuple(self.speakers[index] for index in kept),
            moved(self.empty_nodes),
            moved(self.escapes),
            self.pronouns and moved(self.pronouns),
            self.opens_paragraph,
            self.chapter,
            moved(self.places),
        )

    @property
    def forms(self) -> tuple[str, ...]:
        """The words as the file spells them."""
        if not self.escapes:
            return self.words
        return tuple(self.escapes.get(index, word) for index, word in enumerate(self.words))


@dataclass(frozen=True)
class Source:
    """Where a document was read. Each format extends this with what it needs to write the same bytes again."""

    format: str
    file: str
    line: int
    after: str = field(default="", kw_only=True)  # the lines that follow, and belong to no document

    def joins_next(self, position: int) -> bool:
        """Whether the file says that no space follows this word."""
        return False

    def multiword_token(self, position: int) -> tuple[str, int, bool] | None:
        """If this word begins one, as in Spanish "del": its spelling, its number of words, and whether it joins on."""
        return None


class Fields:
    """The record that a text came in, such as a row of a table."""

    def __init__(self, values: dict[str, Any], text_key: str, separator: str | None = None, line: str = "") -> None:
        self.values, self.text_key = values, text_key
        self.separator = separator  # None for JSON
        self.line = line  # as it was written, if it is JSON
        self.exact: dict[str, str] = {}  # the JSON text of the values that Python would not write the same
        self.may_vary = False  # whether a later record may have other fields, and a table can wait for that

    def others(self, exact: bool = False) -> dict[str, Any]:
        return {
            key: value for key, value in (self.values | (self.exact if exact else {})).items() if key != self.text_key
        }


@dataclass(frozen=True)
class Layout:
    """Where the words stand in a text. Empty nodes are not counted."""

    starts: tuple[int, ...]  # for each word, in code points from the start of the text, not counting its BOM
    spaces: tuple[str | None, ...]  # for each word, what follows it; None if it ends the text
    before: str  # what precedes the first word of the text; empty in later chunks


@dataclass(frozen=True)
class Document:
    name: str  # empty where the file gives none
    sentences: tuple[Sentence, ...]
    entities: tuple[Entity, ...] = ()
    part: int | None = None  # CoNLL-2012 cuts a long text into numbered parts, each a document here
    source: Source | None = None
    reannotated: bool = False  # the entities replace the source's, none of which may be written
    revised: bool = False  # or else, with it, they are the source's own with corrections
    relations: tuple[Relation, ...] = field(default=(), compare=False)
    corrected: frozenset[Span] = field(default=frozenset(), compare=False)  # where a reader has had the last word
    quotations: tuple[Quotation, ...] | None = None  # None where nobody has looked for them
    title: str = field(default="", compare=False)  # that a book or a page gives itself
    layout: Layout | None = None  # None where the input was in words
    fields: Fields | None = field(default=None, compare=False)
    language: Language = field(default=ENGLISH, compare=False)
    provenance: Mapping[str, Any] | None = field(default=None, compare=False)  # how its entities were predicted
    conventions: str = ""  # the training dataset that the entities were predicted to follow

    def __post_init__(self) -> None:
        numbered = (each if each.id else replace(each, id=f"#{index}") for index, each in enumerate(self.entities))
        object.__setattr__(self, "entities", tuple(numbered))

    @property
    def key(self) -> str:
        """The name and part as one string, spelled like e2e-coref's `doc_key`."""
        return self.name if self.part is None else f"{self.name}_{self.part}"

    @property
    def word_count(self) -> int:
        return sum(len(sentence.words) for sentence in self.sentences)

    def with_entities(self, entities: Iterable[Entity]) -> "Document":
        return replace(
            self, entities=tuple(entities), reannotated=True, revised=False, relations=(), corrected=frozenset()
        )

    def as_revision_of(self, old: "Document") -> "Document":
        """Mentions that `old` has too keep all that it says of them, and its relations follow their entities."""
        known = {mention.parts: mention for entity in old.entities for mention in entity.mentions}
        owners = {mention.parts: entity.id for entity in self.entities for mention in entity.mentions}
        heirs = {each.id: [owners[m.parts] for m in each.mentions if m.parts in owners] for each in old.entities}
        at = {(each.id, m.span.start): owners.get(m.parts) for each in old.entities for m in each.mentions}
        relations = []
        for each in old.relations:
            if heirs.get(each.antecedent) and heirs.get(each.anaphor):
                anaphor = at.get((each.anaphor, each.position)) or mode(heirs[each.anaphor])
                relations.append(each._replace(antecedent=mode(heirs[each.antecedent]), anaphor=anaphor))
        entities = (replace(e, mentions=tuple(known.get(m.parts, m) for m in e.mentions)) for e in self.entities)
        return replace(
            self.with_entities(entities),
            revised=old.revised or not old.reannotated,
            relations=tuple(each for each in relations if each.antecedent != each.anaphor),
            corrected=old.corrected | self.corrected,
            provenance=old.provenance and {**old.provenance, "edited": True},
        )


class Text(NamedTuple):
    """All that a resolver sees of a document. The sentences may be gone through only once."""

    sentences: Iterable[Sentence]
    mentions: Iterable[Mention] | None = None  # to be clustered as they are, instead of being found
    singletons: bool = True  # whether entities of one mention will be written
    zeros: bool = False  # whether zero mentions are to be predicted
    dataset: str = ""  # the model's training dataset whose conventions are to be followed
    language: Language = ENGLISH


class Link(NamedTuple):
    """The decision that one mention is of one entity."""

    mention: Mention  # with the probability that it joins this entity, or for its first mention that it opens one
    entity: str
    text: str  # its words, joined by spaces
    pronoun: bool
    type: str | None = None  # person, place and so on, if the model has learnt types
    step: int = 0  # its place in the order of clustering, in which a speech tag comes before its quotation

    @property
    def span(self) -> Span:
        return self.mention.span

    @property
    def may_be_alive(self) -> bool:
        return self.type is None or self.type in ALIVE


Decision = Link | Quotation  # those of a document come by first word, outer ones first
