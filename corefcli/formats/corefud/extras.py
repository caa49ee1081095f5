"""Counting what CorefUD lines hold that the other formats have no place for."""

from corefcli.formats.corefud import annotation, syntax
from corefcli.formats.corefud.skeleton import is_placeholder
from corefcli.formats.losses import Loss, Losses

_STRUCTURAL_COMMENTS = (syntax.NEWDOC, syntax.DECLARATION, syntax.SENTENCE_ID, syntax.TEXT, syntax.SPEAKER)
_MODELLED_FIELDS = frozenset({"eid", "GRP", "etype", "entity", "head"})


def count_extras(source: syntax.CorefudSource, losses: Losses, with_coreference: bool) -> None:
    """`with_coreference` is false where the annotation was replaced on purpose, and so is no loss."""
    other_fields = [
        index for index, name in enumerate((source.fields or "").split("-")) if name not in _MODELLED_FIELDS
    ]
    for line in source.lines:
        columns = syntax.split_columns(line)
        if syntax.SALIENT_ENTITIES.match(line):
            losses[Loss.COMMENT] += with_coreference
        elif line.startswith("#"):
            losses[Loss.COMMENT] += not any(pattern.match(line) for pattern in _STRUCTURAL_COMMENTS)
        elif len(columns) != syntax.COLUMNS:
            continue
        elif "-" in columns[syntax.ID]:
            losses[Loss.MULTIWORD_TOKEN] += 1
        else:
            misc = columns[syntax.MISC]
            has_other_misc = not annotation.with_entity(line, None).rstrip().endswith("\t_")
            losses[Loss.COLUMNS] += has_other_misc or not is_placeholder(columns)
            if with_coreference:
                _count_coreference_extras(misc, other_fields, losses)


def _count_coreference_extras(misc: str, other_fields: list[int], losses: Losses) -> None:
    for attribute in syntax.LINK_ATTRIBUTES:
        for value in syntax.attribute_values(misc, attribute):
            losses[Loss.BRIDGE if attribute == "Bridge=" else Loss.SPLIT_ANTECEDENT] += value.count("<")
    for value in syntax.attribute_values(misc, "Entity="):
        for found in syntax.BRACKET.finditer(value):
            values = (found[1] or "").split("-")
            is_later_part = "[" in values[0] and "[1/" not in values[0]
            losses[Loss.ATTRIBUTES] += not is_later_part and any(values[i] for i in other_fields if i < len(values))
