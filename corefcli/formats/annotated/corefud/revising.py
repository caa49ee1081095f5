"""Writing corrections into a document's own lines, so that all that was not corrected keeps its bytes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from corefcli.document import Document, Entity, Mention, Relation
from corefcli.formats.annotated.corefud import annotation, syntax
from corefcli.formats.annotated.corefud.heads import with_heads
from corefcli.formats.annotated.corefud.ids import EntityIds


def relations_in(misc: str, position: int) -> Iterator[Relation]:
    for attribute in syntax.LINK_ATTRIBUTES:
        for value in syntax.attribute_values(misc, attribute):
            for antecedent, anaphor, label in syntax.LINK.findall(value):
                yield Relation(attribute[:-1], antecedent, anaphor, position, label)


def revised_lines(document: Document, source: syntax.CorefudSource, ids: EntityIds) -> list[str]:
    fields = source.fields or syntax.STANDARD_FIELDS
    id_field, type_field = syntax.id_field(fields) or 0, syntax.field_index(fields, "etype", "entity")
    head_field, labels = syntax.field_index(fields, "head"), _labels(document, id_field, source, ids)

    def bracket(entity: Entity, mention: Mention, label: str) -> str:
        values = dict(enumerate(mention.written)) | {id_field: label}
        if type_field is not None and entity.type and entity.type != values.get(type_field):
            values[type_field] = annotation.valid_type(entity.type)
        if head_field is not None and not mention.written:
            values[head_field] = annotation.head_number(mention)
        return "-".join(values.get(index, "") for index in range(max(values) + 1))

    values = annotation.entity_values((replace(e, id=labels[e.id]) for e in with_heads(document).entities), bracket)
    relations: dict[int, list[Relation]] = defaultdict(list)
    for each in document.relations:
        relations[each.position].append(each._replace(antecedent=labels[each.antecedent], anaphor=labels[each.anaphor]))
    lines = list(source.lines)
    for position, index in enumerate(source.word_lines):
        misc, value = syntax.split_columns(lines[index])[syntax.MISC], values.get(position, "")
        old = "".join(syntax.attribute_values(misc, "Entity="))
        is_same = sorted(syntax.BRACKET.findall(old)) == sorted(syntax.BRACKET.findall(value))
        if not is_same or list(relations_in(misc, position)) != relations[position]:
            lines[index] = annotation.with_entity(lines[index], old if is_same else value, relations[position])
    return lines


def _labels(document: Document, id_field: int, source: syntax.CorefudSource, ids: EntityIds) -> dict[str, str]:
    """Each of the file's ids stays with the entity that has most of its mentions."""
    shared = Counter(
        (entity.id, mention.written[id_field].partition("[")[0])
        for entity in document.entities
        for mention in entity.mentions
        if mention.written
    )
    labels: dict[str, str] = {}
    taken: set[str] = set()
    for (id, old), _ in shared.most_common():
        if id not in labels and old not in taken:
            labels[id] = old
            taken.add(old)
    clashes = {} if "GRP" in (source.fields or "") else ids.keep(labels.values(), source)
    labels = {id: clashes.get(label, label) for id, label in labels.items()}
    return {entity.id: labels.get(entity.id) or ids.new() for entity in document.entities}
