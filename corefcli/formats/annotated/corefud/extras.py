"""Counting what CorefUD lines hold that the other formats have no place for."""

from corefcli.chunks import Chunk
from corefcli.formats.annotated.corefud import annotation, syntax
from corefcli.formats.annotated.corefud.skeleton import is_placeholder
from corefcli.omissions import Omission, Omissions

_STRUCTURAL_COMMENTS = (
    syntax.NEWDOC,
    syntax.DECLARATION,
    syntax.SENTENCE_ID,
    syntax.TEXT,
    syntax.SPEAKER,
    syntax.PROVENANCE,
)
_MODELLED_FIELDS = frozenset({"eid", "GRP", "etype", "entity", "head"})


def count_extras(chunk: Chunk, omissions: Omissions) -> None:
    """Annotation that was replaced on purpose is not counted."""
    source, with_coreference = chunk.document.source, chunk.document.revised or not chunk.document.reannotated
    assert isinstance(source, syntax.CorefudSource)
    other_fields = [
        index for index, name in enumerate((source.fields or "").split("-")) if name not in _MODELLED_FIELDS
    ]
    for line in source.lines:
        columns = syntax.split_columns(line)
        if syntax.SALIENT_ENTITIES.match(line):
            omissions[Omission.COMMENT] += with_coreference
        elif line.startswith("#"):
            omissions[Omission.COMMENT] += not any(pattern.match(line) for pattern in _STRUCTURAL_COMMENTS)
        elif len(columns) != syntax.COLUMNS:
            continue
        elif "-" in columns[syntax.ID]:
            omissions[Omission.MULTIWORD_TOKEN] += 1
        else:
            misc = columns[syntax.MISC]
            has_other_misc = not annotation.with_entity(line, None).rstrip().endswith("\t_")
            omissions[Omission.COLUMNS] += has_other_misc or not is_placeholder(columns)
            if with_coreference:
                _count_coreference_extras(misc, other_fields, omissions)


def _count_coreference_extras(misc: str, other_fields: list[int], omissions: Omissions) -> None:
    for attribute in syntax.LINK_ATTRIBUTES:
        for value in syntax.attribute_values(misc, attribute):
            omissions[Omission.BRIDGE if attribute == "Bridge=" else Omission.SPLIT_ANTECEDENT] += value.count("<")
    for value in syntax.attribute_values(misc, "Entity="):
        for found in syntax.BRACKET.finditer(value):
            values = (found[1] or "").split("-")
            is_later_part = "[" in values[0] and "[1/" not in values[0]
            omissions[Omission.ATTRIBUTES] += not is_later_part and any(
                values[i] for i in other_fields if i < len(values)
            )
