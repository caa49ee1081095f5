"""A reader's own table of the cast, and the pass that obeys it."""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from corefcli.cast.recasting import follow_names, with_missed_names
from corefcli.document import ENTITY_TYPES, Decision, Entity, EntityTable, Link, Sentence
from corefcli.errors import InputError
from corefcli.files.lines import display_name, excerpt, read_fragments, whole_lines
from corefcli.files.tables import from_text, plain, read_table
from corefcli.language import PRONOUN_SETS
from corefcli.language.names import alias_key, name_within
from corefcli.result import Result

logger = logging.getLogger(__name__)

_BETWEEN_ALIASES = re.compile(r"[;|\n]|,(?=\s*[^\sa-z])")  # a comma before a small letter is part of a phrase
_COLUMNS = ("name", "aliases", "type", "pronouns")
_MOST_WARNINGS = 10


class Character(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    type: str
    pronouns: str
    line: int


def read_cast(path: Path) -> list[Character]:
    """With no header, a row is a name and then its aliases."""
    file = display_name(path)
    lines = whole_lines(read_fragments(path, "utf-8", 'save the cast as "CSV UTF-8"'))
    table = read_table(list(lines), "name", file)
    header = [plain(cell) for cell in table.header or ("name",)]
    header = [heading if heading in _COLUMNS else _column_meant(heading, header, file) for heading in header]
    characters = []
    for line, cells in table.rows:
        cells = [from_text(cell).strip() for cell in cells]
        fields = dict(zip(header, cells, strict=False))
        listed = [fields.get("aliases", ""), *cells[len(header) :]]
        listed += [cell for heading, cell in zip(header, cells, strict=False) if not heading]
        aliases = [alias.strip() for cell in listed for alias in _BETWEEN_ALIASES.split(cell) if alias_key(alias)]
        if name := fields.get("name") or next(iter(aliases), ""):
            characters.append(character(name, aliases, fields.get("type", ""), fields.get("pronouns", ""), file, line))
    if not characters:
        raise InputError(file, None, "no character is listed; give a table with the columns name and aliases")
    return characters


def _column_meant(heading: str, header: Sequence[str], file: str) -> str:
    """Columns of the reader's own, such as notes, are passed over. One that may mean the aliases is not."""
    if "aliases" not in header and "alias" in heading:
        return "aliases"
    if "aliases" not in header and re.search("names|nick|aka|known|called|variant", heading):
        raise InputError(file, None, f"the column {excerpt(heading)} is not known; name it aliases, or remove it")
    return "pronouns" if heading == "pronoun" else heading


def character(name: str, aliases: Iterable[str], type: str, pronouns: str, file: str, line: int) -> Character:
    if type and type.lower() not in (*ENTITY_TYPES, "other"):
        raise InputError(file, line, f"the type {excerpt(type)} is not known; give one of {', '.join(ENTITY_TYPES)}")
    sets = {own.partition("/")[0]: own for own in PRONOUN_SETS.values()}
    return Character(name, tuple(aliases), type, sets.get(pronouns.lower().partition("/")[0].strip(), pronouns), line)


class Corrections:
    """One table, which may serve several documents."""

    def __init__(self, characters: Sequence[Character], file: str) -> None:
        self._file, self._characters = file, characters
        self.checksum = hashlib.sha256(ascii([each[:-1] for each in characters]).encode()).hexdigest()[:16]
        self._rows: dict[str, list[int]] = defaultdict(list)  # by alias
        for number, character in enumerate(self._characters):
            for key in dict.fromkeys(map(alias_key, character.aliases)):
                self._rows[key].append(number)
        for number, character in enumerate(self._characters):  # a name is an alias too, unless another row lists it
            self._rows.setdefault(alias_key(character.name), [number])
        self._matched: set[str] = set()

    def apply(self, result: Result, sentences: Iterable[Sentence]) -> None:
        """An alias in several rows is left to the model."""
        described, language = self._described(result.entities()), result.language
        keys_of_entities: dict[str | None, str] = {id: key for key, id in described.items()}

        def owners(link: Decision, _: object) -> Sequence[str]:
            text = link.text if isinstance(link, Link) else ""
            inner = "".join(name_within(text, language))
            keys = map(alias_key, (text, inner, *(article + inner for article in sorted(language.articles))))
            known = (key for key in keys if key in self._rows and key not in described)
            self._matched.add(key := next(known, keys_of_entities.get(link.entity, "")))
            return [f"row {row}" for row in self._rows[key]] if len(self._rows.get(key, ())) == 1 else ()

        result.rewrite(with_missed_names(result, sentences, self._rows.keys() - described.keys()))
        result.rewrite(follow_names(result, owners))

    def renamed(self, table: EntityTable) -> EntityTable:
        rows = {f"row {number}": character for number, character in enumerate(self._characters)}

        def corrected(entity: Entity, own: Character) -> Entity:
            type, pronouns = own.type.lower() or entity.type, own.pronouns or entity.pronouns
            return replace(entity, name=own.name, type=type, pronouns=pronouns)

        return {id: corrected(entity, rows[id]) if id in rows else entity for id, entity in table.items()}

    def warn_of_unmatched(self) -> None:
        unmatched = [
            (each.line, alias)
            for each in self._characters
            for alias in each.aliases or [each.name]
            if alias_key(alias) not in self._matched and (alias != each.name or not self._is_found(each))
        ]
        for line, alias in unmatched[:_MOST_WARNINGS]:
            logger.warning(
                "%s:%d: %s matches nothing in the text; check its spelling", self._file, line, excerpt(alias)
            )
        if len(unmatched) > _MOST_WARNINGS:
            logger.warning("%s: %d more aliases match nothing", self._file, len(unmatched) - _MOST_WARNINGS)

    def _is_found(self, character: Character) -> bool:
        return any(alias_key(alias) in self._matched for alias in character.aliases)

    def _described(self, table: EntityTable) -> Mapping[str, str]:
        """An alias such as "her mother" or "I" means the largest entity that goes by it, and not each such phrase."""
        nameless = sorted((row for row in table.values() if not row.aliases), key=lambda row: row.size)
        return {key: row.id for row in nameless if (key := alias_key(row.name)) in self._rows and row.size > 1}


@contextmanager
def obeying(path: Path | None) -> Iterator[Corrections | None]:
    """Only the last document shows which aliases match nothing."""
    corrections = Corrections(read_cast(path), display_name(path)) if path else None
    yield corrections
    if corrections:
        corrections.warn_of_unmatched()
