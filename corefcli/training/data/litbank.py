"""What LitBank's CoNLL files leave out: its standard split, entity types, speakers and paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from corefcli.document import Document, Quotation, Sentence, Span
from corefcli.errors import InputError
from corefcli.files.lines import read_fragments

_TYPES = {"PER": "person", "FAC": "place", "GPE": "place", "LOC": "place", "ORG": "organization", "VEH": "object"}

# Fold 0 of Bamman, Lewke and Mansoor (2020), by Project Gutenberg numbers. The other 80 excerpts are for training.
_DEV = frozenset({44, 60, 158, 208, 351, 768, 940, 2814, 6053, 15265})
_TEST = frozenset({238, 271, 711, 730, 1023, 1155, 1661, 2807, 6593, 16357})


def fold_0_role(document: Document) -> str | None:
    """One of train, dev and test, or None for a document that is not LitBank's."""
    match = re.fullmatch(r"(\d+)_\w+_brat(_0)?", document.name)
    if match is None:
        return None
    number = int(match[1])
    return "dev" if number in _DEV else "test" if number in _TEST else "train"


def with_layers(document: Document) -> Document:
    """Add the layers that a clone of LitBank keeps in other folders than the document's own, `coref/conll`."""
    if document.source is None or fold_0_role(document) is None:
        return document
    file = Path(document.source.file).absolute()
    root, table = file.parent.parent.parent, file.stem + ".ann"
    if (original := root / "original" / (file.stem.removesuffix("_brat") + ".txt")).is_file():
        document = replace(document, sentences=tuple(_with_paragraphs(document, _read(original))))
    if (mentions := root / "coref" / "tsv" / table).is_file():
        try:
            return _with_tables(document, mentions, root / "quotations" / "tsv" / table)
        except (ValueError, LookupError):
            raise InputError(
                str(mentions), None, f"it or its quotations do not fit {file}; clone LitBank again"
            ) from None
    return document


def _read(path: Path) -> str:
    return "".join(read_fragments(path, "utf-8"))


def _rows(path: Path, kind: str) -> list[list[str]]:
    return [line.split("\t")[1:] for line in _read(path).splitlines() if line.startswith(kind + "\t")]


def _with_paragraphs(document: Document, text: str) -> Iterator[Sentence]:
    """Each sentence is looked for in the book, white space aside."""
    paragraphs = ["".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text)]
    starts, letters, position = set(accumulate(map(len, paragraphs))), "".join(paragraphs), 0
    for sentence in document.sentences:
        found = letters.find(own := "".join(sentence.words), position)
        position = position if found < 0 else found + len(own)
        yield replace(sentence, opens_paragraph=found in starts)


def _with_tables(document: Document, mentions: Path, quotations: Path) -> Document:
    offsets = list(accumulate((len(sentence.words) for sentence in document.sentences), initial=0))

    def span_of(row: list[str]) -> Span:
        first_sentence, first, last_sentence, last = map(int, row[1:5])
        return Span(offsets[first_sentence] + first, offsets[last_sentence] + last + 1)

    rows = {row[0]: row for row in _rows(mentions, "MENTION")}
    types = {span_of(row): _TYPES.get(row[6]) for row in rows.values()}
    entities = tuple(
        replace(entity, type=Counter(types.get(mention.span) for mention in entity.mentions).most_common(1)[0][0])
        for entity in document.entities
    )
    if not quotations.is_file():
        return replace(document, entities=entities)
    ids = {mention.span: entity.id for entity in entities for mention in entity.mentions}
    labelled = {label: ids.get(span_of(rows[id])) for id, label in _rows(mentions, "COREF") if id in rows}
    speakers = {row[0]: labelled.get(row[1]) for row in _rows(quotations, "ATTRIB")}
    found = (Quotation(span_of(row), speakers.get(row[0])) for row in _rows(quotations, "QUOTE"))
    return replace(document, entities=entities, quotations=tuple(sorted(found, key=lambda each: each.span)))
