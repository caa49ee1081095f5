"""A reader's own table of the cast, and the pass that obeys it."""

import hashlib
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from corefcli.cast.quotations import in_quotations
from corefcli.cast.recasting import follow_names, with_missed_names
from corefcli.document import ENTITY_TYPES, Decision, Document, Entity, EntityTable, Link, Sentence, Span
from corefcli.errors import InputError
from corefcli.files.lines import display_name, excerpt, read_fragments, whole_lines
from corefcli.files.tables import from_text, plain, read_table
from corefcli.formats.suffixes import stem_of
from corefcli.language import PRONOUN_SETS, Pronoun
from corefcli.language.names import alias_key, name_within
from corefcli.result import Result

logger = logging.getLogger(__name__)

_BETWEEN_ALIASES = re.compile(r"[;|\n]|,(?=\s*[^\sa-z])")  # a comma before a small letter is part of a phrase
_COLUMNS = ("name", "aliases", "type", "pronouns", "document")
_MOST_WARNINGS = 10


class Character(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    type: str
    pronouns: str
    line: int
    document: str = ""
    is_exported: bool = False  # whether it is from a table that listed every character of its document


def read_cast(path: Path) -> list[Character]:
    """With no header, a row is a name and then its aliases."""
    file = display_name(path)
    lines = whole_lines(read_fragments(path, "utf-8", 'save the cast as "CSV UTF-8"'))
    table = read_table(list(lines), "name", file)
    header = [plain(cell) for cell in table.header or ("name",)]
    if "start_char" in header:
        raise InputError(
            file, None, "this table lists mentions or quotations; give it to convert as --mentions or --quotations"
        )
    header = [heading if heading in _COLUMNS else _column_meant(heading, header, file) for heading in header]
    characters = []
    for line, cells in table.rows:
        cells = [from_text(cell).strip() for cell in cells]
        fields = dict(zip(header, cells, strict=False))
        listed = [fields.get("aliases", ""), *cells[len(header) :]]
        listed += [cell for heading, cell in zip(header, cells, strict=False) if not heading]
        aliases = [alias.strip() for cell in listed for alias in _BETWEEN_ALIASES.split(cell) if alias_key(alias)]
        if name := fields.get("name") or next(iter(aliases), ""):
            found = character(name, aliases, fields.get("type", ""), fields.get("pronouns", ""), file, line)
            characters.append(found._replace(document=fields.get("document", ""), is_exported="mentions" in header))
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
        self._rows: dict[str, list[int]] = defaultdict(list)  # by alias
        for number, character in enumerate(self._characters):
            for key in dict.fromkeys(map(alias_key, character.aliases)):
                self._rows[key].append(number)
        for number, character in enumerate(self._characters):  # a name is an alias too, unless another row lists it
            self._rows.setdefault(alias_key(character.name), [number])
        self._matched: set[str] = set()
        self._documents = {each.document for each in characters} - {""}
        self._is_whole = False  # whether a character that it lacks is none

    @property
    def checksum(self) -> str:
        return hashlib.sha256(ascii([each._replace(line=0) for each in self._characters]).encode()).hexdigest()[:16]

    def of(self, document: Document) -> "Corrections":
        """The rows for this document. A table of one document serves any, but rules out characters only in its own."""
        name = document.key or (stem_of(Path(document.source.file)) if document.source else "")
        rows = [each for each in self._characters if each.document in ("", name) or len(self._documents) == 1]
        own = Corrections(rows, self._file)
        is_its_own = name in self._documents or not (name and self._documents)
        own._matched, own._is_whole = self._matched, is_its_own and any(each.is_exported for each in rows)
        return own

    def apply(self, result: Result, sentences: Iterable[Sentence], kept: Collection[Span]) -> None:
        """An alias in several rows is left to the model, unless it is an entity's name and the first of one row.

        A mention in `kept` is left to the reader who corrected it.
        """
        language = result.language
        described = self._described(result, table := result.entities())
        names = {key for key in self._rows if key not in described and not language.is_pronoun(key)}
        keys_of_entities: dict[str | None, str] = {id: key for key, id in described.items()}

        def owners(link: Decision, _: object) -> Sequence[str]:
            text = link.text if isinstance(link, Link) and link.span not in kept else ""
            inner = "".join(name_within(text, language))
            keys = map(alias_key, (text, inner, *(article + inner for article in sorted(language.articles))))
            known = (key for key in keys if key in names)
            self._matched.add(key := next(known, keys_of_entities.get(link.entity, "")))
            rows = self._rows.get(key, ())
            if len(rows) > 1 and key == alias_key(table[link.entity].name if link.entity in table else ""):
                rows = [row for row in rows if list(map(alias_key, self._characters[row].aliases[:1])) == [key]]
            return [f"row {rows[0]}"] if len(rows) == 1 else ()

        result.rewrite(with_missed_names(result, sentences, names, kept))
        result.rewrite(follow_names(result, owners))

    def renamed(self, table: EntityTable) -> EntityTable:
        rows = {f"row {number}": character for number, character in enumerate(self._characters)}

        def corrected(entity: Entity, own: Character) -> Entity:
            type, pronouns = own.type.lower() or entity.type, own.pronouns or entity.pronouns
            is_renamed = alias_key(own.name) != alias_key(entity.name)
            return replace(entity, name=own.name, type=type, pronouns=pronouns, is_renamed=is_renamed, in_cast=True)

        def unlisted(entity: Entity) -> Entity:
            keys = map(alias_key, (entity.name, *entity.aliases))
            is_deleted = self._is_whole and entity.is_character and not any(key in self._rows for key in keys)
            return replace(entity, in_cast=False) if is_deleted else entity

        return {id: corrected(entity, rows[id]) if id in rows else unlisted(entity) for id, entity in table.items()}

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

    def _described(self, result: Result, table: EntityTable) -> Mapping[str, str]:
        """An alias such as "her mother" means the largest entity that goes by it, and "I" means the narrator."""
        language = result.language
        nameless = sorted((row for row in table.values() if not row.aliases), key=lambda row: row.size)
        found = {key: row.id for row in nameless if (key := alias_key(row.name)) in self._rows and row.size > 1}
        own = [
            key for key in self._rows if language.pronoun(key) is Pronoun.SPEAKER or key == alias_key(language.narrator)
        ]
        narrated = (each for each, quotation in (in_quotations(result) if own else ()) if quotation is None)
        votes = Counter(
            m.entity for m in narrated if isinstance(m, Link) and language.pronoun(m.text) is Pronoun.SPEAKER
        )
        self._matched.update(own if votes else ())
        return found | {key: id for id, _ in votes.most_common(1) for key in own}


@contextmanager
def obeying(path: Path | None) -> Iterator[Corrections | None]:
    """Only the last document shows which aliases match nothing."""
    corrections = Corrections(read_cast(path), display_name(path)) if path else None
    yield corrections
    if corrections:
        corrections.warn_of_unmatched()
