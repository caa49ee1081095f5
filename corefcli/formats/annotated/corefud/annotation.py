"""Editing the coreference attributes in the MISC column, and nothing else on the line."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from corefcli.document import ENTITY_TYPES, Entity, Mention, Relation, Span
from corefcli.formats.annotated.corefud import syntax

_COREFERENCE = ("Entity=", syntax.STANZA_CHAINS, *syntax.LINK_ATTRIBUTES)
_LINK = re.compile(r"([^,<]+)<([^,:]+)")


def valid_type(type: str | None) -> str:
    return "" if not type else type if type in ENTITY_TYPES else "other"


def head_number(mention: Mention) -> str:
    return str(positions(mention).index(mention.head or 0) + 1)


def _standard_fields(entity: Entity, mention: Mention, label: str) -> str:
    return f"{label}-{valid_type(entity.type)}-{head_number(mention)}"


def entity_values(
    entities: Iterable[Entity], fields: Callable[[Entity, Mention, str], str] = _standard_fields
) -> dict[int, str]:
    """The value of `Entity=` by position, for entities with ids whose mentions have heads."""
    parts: list[tuple[Span, str, str]] = []
    for entity in entities:
        for mention in entity.mentions:
            count = len(mention.parts)
            for number, part in enumerate(mention.parts, 1):
                label = f"{entity.id}[{number}/{count}]" if count > 1 else f"{entity.id}"
                parts.append((part, label, "(" + fields(entity, mention, label)))
    parts.sort(key=lambda item: (item[0].start, -item[0].end))

    opening: dict[int, str] = defaultdict(str)
    single: dict[int, str] = defaultdict(str)
    closing: dict[int, str] = defaultdict(str)
    for (start, end), label, bracket in parts:
        if end - start == 1:
            single[start] += f"{bracket})"
        else:
            opening[start] += bracket
            closing[end - 1] = f"{label}){closing[end - 1]}"
    # The validator accepts only these two orders.
    return {
        position: closing[position] + opening[position] + single[position]
        if opening[position]
        else single[position] + closing[position]
        for position in {*opening, *single, *closing}
    }


def positions(mention: Mention) -> list[int]:
    return [position for part in mention.parts for position in range(*part)]


def with_entity(line: str, value: str | None, relations: Sequence[Relation] = ()) -> str:
    """A word's line with these as its only coreference."""
    if not (value or relations or any(attribute in line for attribute in _COREFERENCE)):
        return line
    before, old, after = _around_misc(line)
    items = [item for item in old if item not in ("_", "") and not item.startswith(_COREFERENCE)]
    new: dict[str, list[str]] = {"Entity": [value]} if value else {}
    for kind, antecedent, anaphor, _, label in relations:
        new.setdefault(kind, []).append(f"{antecedent}<{anaphor}{':' * bool(label)}{label}")
    for key, own in new.items():  # attributes are sorted by convention
        place = next((index for index, item in enumerate(items) if item.lower() > key.lower() + "="), len(items))
        items.insert(place, f"{key}={','.join(own)}")
    return before + ("|".join(items) or "_") + after


def with_ids(line: str, new_ids: Mapping[str, str], id_field: int) -> str:
    """A word's line with some entities renamed."""

    def rename(id: str) -> str:
        stem, bracket, part = id.partition("[")
        return new_ids.get(stem, stem) + bracket + part

    def rename_bracket(found: re.Match[str]) -> str:
        values = (found[1] or found[3]).split("-")
        index = id_field if found[1] or len(values) > max(id_field, 1) else 0
        values[index] = rename(values[index])
        return "(" * bool(found[1]) + "-".join(values) + ")" * found[0].endswith(")")

    before, items, after = _around_misc(line)
    for index, item in enumerate(items):
        key, _, value = item.partition("=")
        if item.startswith("Entity="):
            items[index] = f"{key}={syntax.BRACKET.sub(rename_bracket, value)}"
        elif item.startswith(syntax.LINK_ATTRIBUTES):
            items[index] = f"{key}={_LINK.sub(lambda link: f'{rename(link[1])}<{rename(link[2])}', value)}"
    return before + "|".join(items) + after


def _around_misc(line: str) -> tuple[str, list[str], str]:
    rest = line.split("\t", syntax.MISC)[-1]
    misc = rest.rstrip("\r\n\t ")
    return line[: len(line) - len(rest)], misc.split("|"), rest[len(misc) :]
