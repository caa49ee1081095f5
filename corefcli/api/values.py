"""The parts of a public document. The package makes these, and they do not change."""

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


@dataclass(frozen=True, slots=True, kw_only=True)
class Quotation:
    """Words in quotation marks, with the marks."""

    text: str  # document.text[start_char:end_char]
    start: int
    end: int
    start_char: int
    end_char: int
    speaker: int | None  # an index into the document's entities
