"""Choosing the replacements that are sure enough, and cutting the text into passages."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from corefcli.chunks import Chunk
from corefcli.document import Document, EntityTable, Sentence, Span
from corefcli.errors import CorefError, InputError
from corefcli.language.english.phrases import ARTICLE, OWN_VOICE, Phrase
from corefcli.language.english.pronouns import fitted, is_possessive, possessive
from corefcli.render.resolved.confidence import SURE, probability
from corefcli.render.resolved.options import Occurrence, Option, OptionFinder
from corefcli.render.surface import Surface

PARAGRAPHS = 0  # as the size of passages
_LONGEST_PARAGRAPH = 1000  # words


class Edit(NamedTuple):
    characters: Span
    old: str
    new: str
    source: Span  # the mention that the new text came from
    probability: float

    def listed(self) -> dict[str, Any]:
        keys = ("start_char", "end_char", "old", "new", "source_start_char", "source_end_char", "probability")
        return dict(
            zip(keys, (*self.characters, self.old, self.new, *self.source, round(self.probability, 4)), strict=True)
        )


@dataclass
class Passage:
    start: int
    text: str = ""
    edits: list[Edit] = field(default_factory=list)
    entities: dict[str, str] = field(default_factory=dict)  # the names of those that have one, by id
    words: int = 0

    @property
    def resolved(self) -> str:
        return applied(self.text, ((*each.characters, each.new) for each in self.edits), self.start)


def applied(text: str, changes: Iterable[tuple[int, int, str]], offset: int = 0) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(changes):
        pieces += [text[done : start - offset], new]
        done = end - offset
    return "".join(pieces) + text[done:]


def check_grammar(document: Document) -> None:
    if not document.language.has_grammar:
        message = f"pronouns are replaced only in English, and this is {document.language.name}; ask for the mentions"
        source = document.source
        raise InputError(source.file, source.line, message) if source else CorefError(message)


def check_choices(least: float | None, size: int | None) -> None:
    if least is not None and not 0 <= least <= 1:
        raise CorefError(f"the least probability is {least}; give a number from 0 to 1")
    if size is not None and size < 0:
        raise CorefError(f"a passage cannot have {size} words; give a larger number")


class Editor:
    """For the chunks of one document. With no `size`, each chunk comes back whole as one passage."""

    def __init__(self, table: EntityTable, least: float | None = None, size: int | None = None) -> None:
        check_choices(least, size)
        self._finder, self._size, self._least = OptionFinder(table), size, SURE if least is None else least
        self._owned: dict[int, tuple[str, float]] = {}  # what took the place of "her", by the position of "her son"
        self._shared = Counter(word for row in table.values() for word in {*" ".join(row.aliases).split()})
        self._passage, self._named, self._offset, self._apostrophe = Passage(0), set[str](), 0, "'"

    def read(self, chunk: Chunk) -> Iterator[Passage]:
        check_grammar(chunk.document)
        surface = Surface(chunk.document, show_empty_nodes=False)
        text, done = surface.text, 0
        self._apostrophe = "’" if "’" in text else self._apostrophe
        for sentence, start, occurrences in self._finder.read(chunk, surface):
            if self._is_full(sentence):
                self._passage.text += text[done : (done := start - self._offset)]
                yield from self._finished(start)
            self._passage.words += len(sentence.words)
            for occurrence in occurrences:
                self._take(occurrence, text)
        self._passage.text += text[done:]
        self._offset += len(text)
        if chunk.last or self._size is None:
            yield from self._finished(self._offset)

    def _is_full(self, following: Sentence) -> bool:
        words, size = self._passage.words, self._size
        if size is None:
            return False
        return not words or words >= (size or _LONGEST_PARAGRAPH) or (following.opens_paragraph and words > 0.75 * size)

    def _finished(self, end: int) -> Iterator[Passage]:
        passage, self._passage = self._passage, Passage(end)
        if self._size is not None:
            passage.text, self._named = passage.text.rstrip(), set()
        yield from [passage] * (self._size is None or passage.words > 0)

    def _take(self, occurrence: Occurrence, text: str) -> None:
        entity, (start, end), position, slot, own, options = occurrence
        edits, wants_name = self._passage.edits, self._size is not None and entity.id not in self._named
        if entity.aliases:
            self._passage.entities[entity.id] = entity.name
        if own and own.is_name:
            self._named.add(entity.id)
        if not (slot or wants_name) or (edits and edits[-1].characters.end > start):
            return
        rated = (each for each in map(self._rated, options) if each[1] >= self._least)
        best = max(rated, key=lambda each: (each[0].is_name, wants_name and len(each[0].text), each[1]), default=None)
        if best is None:
            return
        phrase, sureness, source = best
        new = (
            entity.name if entity.is_renamed else phrase.text if wants_name else self._shortest(phrase, entity.aliases)
        )
        old = text[start - self._offset : end - self._offset]
        if slot.owns if slot else is_possessive(old):
            new = possessive(new, phrase.is_plural, self._apostrophe)
            self._owned[position] = new, sureness
        new = fitted(f"{new} {slot.verb}" if slot and slot.verb else new, old, text[end - self._offset :][:2])
        edits.append(Edit(Span(start, end), old, new, source, sureness))
        self._named |= {entity.id} if phrase.is_name else set()

    def _rated(self, option: Option) -> tuple[Phrase, float, Span]:
        """In "her son", the pronoun might be taken for someone else, so it gives way to its name or to "the"."""
        source, phrase = option.source, option.source.phrase
        owner, sureness = phrase.owner, 1.0 if option.features is None else probability(option.features)
        if owner and owner not in OWN_VOICE:
            owner, first = self._owned.get(source.position, (ARTICLE, 1))
            sureness *= first
        return phrase._replace(text=f"{owner} {phrase.text}".lstrip()), sureness, source.characters

    def _shortest(self, phrase: Phrase, aliases: Iterable[str]) -> str:
        """A part of the name that the text uses by itself, and for no one else."""
        if not phrase.is_name or phrase.is_plural:
            return phrase.text
        parts = (
            each
            for each in aliases
            if (phrase.text.endswith(" " + each) or each == phrase.text.split()[0])
            and self._shared[each.split()[-1]] == 1
        )
        return min((phrase.text, *(each for each in parts if not phrase.text.startswith(ARTICLE + " "))), key=len)
