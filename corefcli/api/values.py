"""The parts of a public document. They do not change; `dataclasses.replace` makes new ones."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """A stretch of text that refers to an entity. A zero mention is an empty one."""

    text: str  # document.text[start_char:end_char]
    words: tuple[str, ...]  # document.words[start:end], without the gaps of a discontinuous mention
    start: int
    end: int
    start_char: int
    end_char: int
    probability: float | None  # that it joins its entity, or opens it; None unless MEIC-DT predicted it


@dataclass(frozen=True, slots=True, kw_only=True)
class Entity:
    """The mentions of one person or thing, in the order of the text."""

    name: str
    mentions: tuple[Mention, ...]
    type: str | None = None  # person, place, organization, object, event and so on, where the model or file gives one
    aliases: tuple[str, ...] = ()  # its proper names, the commonest first
    pronouns: str = ""  # he/him, she/her, they/them or it/its, in every language; empty if none stands for it
    is_character: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Character:
    """A row of a cast. In one that is given, all but the name may be left out."""

    name: str
    aliases: tuple[str, ...] = ()
    type: str | None = None
    pronouns: str = ""
    mentions: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Relation:
    """A link between two entities that a file states, or from a member to its group."""

    kind: str  # Bridge, or SplitAnte for a member of a group
    antecedent: int  # an index into the document's entities
    anaphor: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Quotation:
    """Words in quotation marks, with the marks."""

    text: str  # document.text[start_char:end_char]
    start: int
    end: int
    start_char: int
    end_char: int
    speaker: int | None  # an index into the document's entities
    addressee: int | None = None  # likewise
    probability: float | None = None  # that the speaker is right


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """One replacement in resolved text. Its offsets count in the document's own text."""

    start_char: int
    end_char: int
    old: str
    new: str
    source_start_char: int  # of the mention that `new` came from
    source_end_char: int
    probability: float  # that it names the right thing


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """A part of a document that can be read alone."""

    text: str  # document.text[start_char:end_char]
    start_char: int
    end_char: int
    resolved: str
    entities: tuple[str, ...]  # the names of those in it that have a proper name
    edits: tuple[Edit, ...]
