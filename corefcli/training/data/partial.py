"""Reading text in which only some mentions are marked, by their characters: GAP's table, or JSON lines."""

import csv
import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

from corefcli.document import Document, Entity, Mention, Span
from corefcli.errors import InputError
from corefcli.files.lines import BOM, read_fragments, whole_lines
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.text import read_text

_Clusters = Sequence[Sequence[Sequence[int]]]
_EXPECTED = "--partial takes GAP's table, or JSON lines with 'text' and 'char_clusters'"


def read_partial(path: Path, encoding: str) -> list[Document]:
    lines = [(n, line.removeprefix(BOM)) for n, line in enumerate(whole_lines(read_fragments(path, encoding)), 1)]
    lines = [(number, line) for number, line in lines if line.strip()]
    header = None if not lines or lines[0][1].lstrip().startswith("{") else lines.pop(0)[1]
    documents = []
    for number, line in lines:
        try:
            documents.append(_document(*(_record(line) if header is None else _gap_row(header, line)), str(path)))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(str(path), number, f"no text with marked mentions here; {_EXPECTED}") from None
    if not any(document.entities for document in documents):
        raise InputError(str(path), None, f"no mention is marked; {_EXPECTED}")
    return documents


def _record(line: str) -> tuple[str, _Clusters]:
    record = json.loads(line)
    return record["text"], record["char_clusters"]


def _gap_row(header: str, line: str) -> tuple[str, _Clusters]:
    """A pronoun and two names, of which one at most is its antecedent."""
    (row,) = csv.DictReader([header, line], delimiter="\t", quoting=csv.QUOTE_NONE)
    spans = {key: (start := int(row[f"{key}-offset"]), start + len(row[key])) for key in ("Pronoun", "A", "B")}
    linked = [name for name in "AB" if row[f"{name}-coref"].upper() == "TRUE"]
    others = [[spans[name]] for name in "AB" if name not in linked]
    return row["Text"], [[spans[key] for key in ("Pronoun", *linked)], *others]


def _document(text: str, clusters: _Clusters, file: str) -> Document:
    ((document, *_),) = read_text([text], file, ReadOptions())
    assert document.layout is not None
    starts = document.layout.starts

    def mentions(cluster: Sequence[Sequence[int]]) -> Iterator[Mention]:
        for start, end in sorted(map(tuple, cluster)):
            if not starts[0] <= start < end <= len(text):
                raise ValueError
            yield Mention((Span(bisect_right(starts, start) - 1, bisect_left(starts, end)),))

    return document.with_entities(Entity(tuple(mentions(cluster))) for cluster in clusters if cluster)
