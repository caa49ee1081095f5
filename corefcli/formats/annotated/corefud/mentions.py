"""Matching the brackets of `Entity=` into mentions.

udapi does this too, but names no line for a fault, deletes an unclosed mention, makes a mention with a missing part
continuous, and cannot say that a file has no heads.
"""

import re
from dataclasses import dataclass, field

from corefcli.document import Entity, Mention, Span, join_adjacent
from corefcli.errors import InputError
from corefcli.files.lines import excerpt
from corefcli.formats.annotated.corefud import syntax

_PART_LABEL = re.compile(r"(.+)\[(\d{1,6})/(\d{1,6})\]")


@dataclass(eq=False)
class _Unfinished:
    id: str
    line: int
    part_count: int
    parts: list[Span] = field(default_factory=list)
    start: int = 0  # of the part that is open
    head: str = ""
    written: tuple[str, ...] = ()


class MentionCollector:
    """Gathers one document's entities from the `Entity=` values of its words, given in order."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._mentions: dict[str, list[Mention]] = {}
        self._types: dict[str, str] = {}
        self._open: dict[str, list[_Unfinished]] = {}  # by the bracket's label, such as e1 or e1[2/3]
        self._between_parts: dict[tuple[str, int, int], list[_Unfinished]] = {}  # by id, next part, part count
        self.declare(syntax.STANDARD_FIELDS)

    def declare(self, fields: str) -> None:
        self._id_field = syntax.id_field(fields)
        self._type_field = syntax.field_index(fields, "etype", "entity")
        self._head_field = syntax.field_index(fields, "head")

    def add(self, value: str, position: int, line: int) -> None:
        offset = 0
        while offset < len(value):
            found = syntax.BRACKET.match(value, offset)
            if not found:
                raise InputError(
                    self._file, line, f"Entity={excerpt(value)} is not made of brackets; write (e1-person-1 and e1)"
                )
            offset = found.end()
            if found[1]:
                label = self._open_part(found[1].split("-"), position, line)
                if found[2]:
                    self._close_part(label, position, line)
            else:
                # Early releases of GUM repeat all the fields in the closing bracket.
                label = _field(found[3].split("-"), self._id_field) if "-" in found[3] else found[3]
                self._close_part(label, position, line)

    def end_sentence(self) -> None:
        for label, stack in self._open.items():
            if stack:
                raise InputError(
                    self._file,
                    stack[0].line,
                    f"the bracket {excerpt('(' + label)} is not closed in its sentence; close it or remove it",
                )
        for (id, part, count), stack in self._between_parts.items():
            if stack:
                raise InputError(
                    self._file, stack[0].line, f"a mention of {excerpt(id)} lacks part {part}/{count}; add that part"
                )
        self._open.clear()
        self._between_parts.clear()

    def entities(self) -> tuple[Entity, ...]:
        return tuple(
            Entity(tuple(sorted(mentions, key=lambda mention: mention.span)), id, self._types.get(id))
            for id, mentions in self._mentions.items()
        )

    def _open_part(self, values: list[str], position: int, line: int) -> str:
        label = _field(values, self._id_field)
        if not label:
            raise InputError(self._file, line, "a bracket has no entity id; give the fields of '# global.Entity'")
        labelled = _PART_LABEL.fullmatch(label)
        id, part, count = (labelled[1], int(labelled[2]), int(labelled[3])) if labelled else (label, 1, 1)
        if part == 1 and count >= 1:
            mention = _Unfinished(id, line, count)
        elif waiting := self._between_parts.get((id, part, count)):
            mention = waiting.pop()
        else:
            raise InputError(self._file, line, f"{excerpt(label)} does not follow the part before it; add that part")
        mention.start, mention.written = position, mention.written or tuple(values)
        mention.head = _field(values, self._head_field) or mention.head
        self._open.setdefault(label, []).append(mention)
        self._mentions.setdefault(id, [])
        if type := _field(values, self._type_field):
            self._types.setdefault(id, type)
        return label

    def _close_part(self, label: str, position: int, line: int) -> None:
        if not self._open.get(label):
            raise InputError(
                self._file, line, f"the bracket {excerpt(label + ')')} was never opened; open it or remove it"
            )
        mention = self._open[label].pop()
        mention.parts.append(Span(mention.start, position + 1))
        if len(mention.parts) < mention.part_count:
            self._between_parts.setdefault((mention.id, len(mention.parts) + 1, mention.part_count), []).append(mention)
        else:
            parts = join_adjacent(mention.parts)
            self._mentions[mention.id].append(Mention(parts, self._head(mention, parts), written=mention.written))

    def _head(self, mention: _Unfinished, parts: tuple[Span, ...]) -> int | None:
        if not mention.head:
            return None
        size = sum(part.end - part.start for part in parts)
        if mention.head.isdecimal() and len(mention.head) < 10:
            index = 0 if size == 1 else int(mention.head) - 1  # the official scorer, too, forgives a one-word mention
            for part in parts:
                if 0 <= index < part.end - part.start:
                    return part.start + index
                index -= part.end - part.start
        raise InputError(
            self._file,
            mention.line,
            f"the head of a mention of {excerpt(mention.id)} is {excerpt(mention.head)}; it must be from 1 to {size}",
        )


def _field(values: list[str], index: int | None) -> str:
    return values[index] if index is not None and index < len(values) else ""
