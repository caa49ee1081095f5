"""A reader's own table of the cast, and the pass that obeys it."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from corefcli.cast.recasting import alias_key, follow_names
from corefcli.document import Link
from corefcli.errors import InputError
from corefcli.files.lines import display_name, excerpt, read_fragments, whole_lines
from corefcli.files.tables import from_text, plain, read_table
from corefcli.language.entities import EntityRow, EntityTable
from corefcli.language.people import name_within

logger = logging.getLogger(__name__)

_BETWEEN_ALIASES = re.compile(r"[;|\n]|,(?=\s*[^\sa-z])")  # a comma before a small letter is part of a phrase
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
    try:
        table = read_table(list(whole_lines(read_fragments(path, "utf-8"))), "name", file)
    except InputError as error:
        raise InputError(file, None, _about_saving(str(error).removeprefix(file).lstrip(": "))) from None
    header = [plain(cell) for cell in table.header or ("name",)]
    characters = []
    for line, cells in table.rows:
        cells = [from_text(cell).strip() for cell in cells]
        fields = dict(zip(header, cells, strict=False))
        listed = [fields.get("aliases") or fields.get("alias", ""), *cells[len(header) :]]
        listed += [cell for heading, cell in zip(header, cells, strict=False) if not heading]
        aliases = [alias.strip() for cell in listed for alias in _BETWEEN_ALIASES.split(cell) if alias_key(alias)]
        if name := fields.get("name") or next(iter(aliases), ""):
            characters.append(Character(name, tuple(aliases), fields.get("type", ""), fields.get("pronouns", ""), line))
    if not characters:
        raise InputError(file, None, "no character is listed; give a table with the columns name and aliases")
    return characters


def _about_saving(message: str) -> str:
    return re.sub(r"; name the file's encoding.*", '; save the cast as "CSV UTF-8"', message)


class Corrections:
    """One table, which may serve several documents."""

    def __init__(self, path: Path) -> None:
        self._file, self._characters = display_name(path), read_cast(path)
        self._rows: dict[str, list[int]] = defaultdict(list)  # by alias
        for number, character in enumerate(self._characters):
            for key in dict.fromkeys(map(alias_key, character.aliases)):
                self._rows[key].append(number)
        for number, character in enumerate(self._characters):  # a name is an alias too, unless another row lists it
            self._rows.setdefault(alias_key(character.name), [number])
        self._matched: set[str] = set()

    def aliases_to_find(self, table: EntityTable) -> set[str]:
        return self._rows.keys() - self._described(table).keys()

    def applied_to(self, links: Callable[[], Iterable[Link]], table: EntityTable, first_entity: int) -> Iterator[Link]:
        """The rows are numbered from `first_entity`. An alias in several rows is left to the model."""
        described = self._described(table)
        keys_of_entities = {id: key for key, id in described.items()}

        def owners() -> Iterator[Sequence[int]]:
            for link in links():
                inner = " ".join(name_within(link.text))
                keys = (key for key in map(alias_key, (link.text, inner, "the" + inner)) if key not in described)
                key = next((key for key in keys if key in self._rows), keys_of_entities.get(str(link.entity), ""))
                self._matched.add(key)
                rows = self._rows.get(key, [])
                yield [first_entity + rows[0]] if len(rows) == 1 else ()

        return follow_names(links, owners)

    def renamed(self, table: EntityTable, first_entity: int) -> EntityTable:
        def corrected(row: EntityRow) -> EntityRow:
            if int(row.id) < first_entity:
                return row
            own = self._characters[int(row.id) - first_entity]
            return replace(row, name=own.name, type=own.type.lower() or row.type, pronouns=own.pronouns or row.pronouns)

        return {id: corrected(row) for id, row in table.items()}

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
        nameless = sorted((row for row in table.values() if not row.aliases), key=lambda row: row.mentions)
        return {key: row.id for row in nameless if (key := alias_key(row.name)) in self._rows and row.mentions > 1}


@contextmanager
def obeying(path: Path | None) -> Iterator[Corrections | None]:
    """Only the last document shows which aliases match nothing."""
    corrections = Corrections(path) if path else None
    yield corrections
    if corrections:
        corrections.warn_of_unmatched()
