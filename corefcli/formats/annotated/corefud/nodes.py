"""The lines that predicted empty nodes add to a CoNLL-U file, and the enhanced graph that they need."""

from collections.abc import Sequence
from dataclasses import replace

from corefcli.document import EmptyNode
from corefcli.files.lines import BOM, first_line_end
from corefcli.formats.annotated.corefud import syntax


def insert_rows(source: syntax.CorefudSource, nodes: Sequence[tuple[int, EmptyNode]]) -> syntax.CorefudSource:
    """Each node comes with the position of the word that it is to precede."""
    end = first_line_end(source.lines)
    added: dict[int, list[str]] = {}
    for position, node in nodes:
        index = source.word_lines[position]
        if index and syntax.RANGE.match(source.lines[index - 1].removeprefix(BOM)):
            index -= 1  # an empty node precedes the range line of a multiword token
        deps = "|".join(":".join(edge) for edge in node.deps)
        added.setdefault(index, []).append(f"{node.id}\t_\t_\tPRON\t_\t_\t_\t_\t{deps}\t_{end}")
    lines: list[str] = []
    word_lines: list[int] = []
    words = set(source.word_lines)
    for index, line in enumerate(source.lines):
        if rows := added.get(index):
            word_lines += range(len(lines), len(lines) + len(rows))
            lines += [BOM * line.startswith(BOM) + rows[0], *rows[1:]]
            line = line.removeprefix(BOM)
        if index in words:
            word_lines.append(len(lines))
        lines.append(line)
    return replace(source, lines=tuple(lines), word_lines=tuple(word_lines))


def with_enhanced_graph(source: syntax.CorefudSource) -> syntax.CorefudSource:
    """Copy the tree into each empty DEPS cell. With one empty node in a file, the validator wants it everywhere."""
    lines = list(source.lines)
    for index in source.word_lines:
        cells = lines[index].split("\t")
        if cells[syntax.DEPS] == "_" and cells[syntax.HEAD].isdecimal() and cells[syntax.DEPREL] != "_":
            cells[syntax.DEPS] = f"{cells[syntax.HEAD]}:{cells[syntax.DEPREL]}"
            lines[index] = "\t".join(cells)
    return replace(source, lines=tuple(lines))
