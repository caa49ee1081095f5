"""Reading, writing and scoring documents."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from corefcli import document as inner
from corefcli.api.documents import Document, OutputFormat, present
from corefcli.chunks import Chunk
from corefcli.errors import choose
from corefcli.formats.reading import read_documents, read_responses
from corefcli.formats.registry import INPUT_FORMATS, OUTPUT_FORMATS
from corefcli.formats.replacing import Guard
from corefcli.formats.suffixes import format_for_output
from corefcli.formats.writing import write_documents
from corefcli.scoring import Match, Settings, tally_documents
from corefcli.scoring.matching.checks import Findings
from corefcli.scoring.matching.pairing import pair_documents

FileName = str | os.PathLike[str]
InputFormat = (
    Literal["conll2012", "corefud", "jsonlines", "brat", "tagged"]
    | Literal["text", "markdown", "html", "epub", "docx", "pdf", "subtitles", "records"]
)


@dataclass(frozen=True, slots=True)
class Score:
    """One metric, in percent."""

    recall: float
    precision: float
    f1: float


def read(
    path: FileName,
    *,
    format: InputFormat | None = None,
    encoding: str = "utf-8",
    text_field: str | None = None,
    language: str | None = None,
) -> Iterator[Document]:
    """The documents of a file or a folder, one at a time. By default the format is recognised from content."""
    chosen = choose("format", format, INPUT_FORMATS)
    documents = read_documents(
        Path(path), format=chosen, encoding=encoding, may_be_text=True, text_field=text_field, language=language
    )
    return (present(Chunk(document)) for document in documents)


def write(
    documents: Document | Iterable[Document],
    path: FileName,
    *,
    format: OutputFormat | None = None,
    strict: bool = False,
    overwrite: bool = False,
) -> None:
    """Write one file, whole or not at all. By default its suffix gives the format, or else the documents' own does.

    What the format cannot hold is logged as a warning, or refused if `strict`. Without `overwrite`, a file is replaced
    only if it is empty, says that corefcli made it, or holds the same documents in the same format.
    """
    chosen = choose("format", format, OUTPUT_FORMATS) or format_for_output(Path(path))
    guard = Guard(None if overwrite else Path(path), chosen, "pass overwrite=True")
    write_documents(_chunks(documents), Path(path), format=chosen, strict=strict, guard=guard)


def score(
    key: FileName | Document | Iterable[Document],
    response: FileName | Document | Iterable[Document],
    *,
    match: Literal["exact", "partial", "head"] | None = None,
    singletons: bool | None = None,
) -> dict[str, Score]:
    """`conll` and each metric by name, over all the documents together.

    None follows the official scorer for the key's format.
    """
    settings, findings = Settings(choose("match", match, Match), singletons), Findings()
    keys = _scored(key)
    sides = (
        read_responses(Path(response), keys) if isinstance(response, str | os.PathLike) else (keys, _scored(response))
    )
    dataset = tally_documents(pair_documents(*sides, findings), settings, findings)
    findings.warn()
    return {name: Score(each.recall, each.precision, each.f1) for name, each in dataset.scores.by_name().items()}


def _scored(given: FileName | Document | Iterable[Document]) -> Iterator[inner.Document]:
    if isinstance(given, str | os.PathLike):
        return read_documents(Path(given))
    return (chunk.document for chunk in _chunks(given))


def _chunks(given: Document | Iterable[Document]) -> Iterator[Chunk]:
    for document in [given] if isinstance(given, Document) else given:
        if not isinstance(document, Document):
            raise TypeError(f"expected a Document from read or resolve, not {type(document).__name__}")
        yield document._as_chunk()
