"""CoNLL-U lines for a document from another format, with a placeholder tree and no coreference."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise, repeat

from corefcli.chunks import Chunk
from corefcli.document import Sentence
from corefcli.formats.annotated.corefud.spacing import NO_SPACE, space_attributes
from corefcli.omissions import Omission, Omissions

_FORBIDDEN_SPACE = re.compile(r"[\s\0]{2,}|[\t\n\r\v\f\0\x1c-\x1f\x85\u2028\u2029]")
_FORBIDDEN_IN_SENTENCE_ID = re.compile(r"[\s/]+")


def skeleton(chunk: Chunk, sentence_numbers: Iterator[int], omissions: Omissions) -> tuple[list[str], list[int]]:
    """The lines, and an index into them for each position."""
    document = chunk.document
    name = _valid(document.key)
    lines = [f"# newdoc id = {name}\n"] if chunk.first else []
    spacing = space_attributes(document.layout) if document.layout else repeat("_")
    word_lines: list[int] = []
    for sentence in document.sentences:
        if not sentence.words:
            continue
        forms = [_valid(form) for form in sentence.forms]
        omissions[Omission.SPELLING] += sum(new != old for new, old in zip(forms, sentence.forms, strict=True))
        miscs = ["_" if index in sentence.empty_nodes else next(spacing) for index in range(len(forms))]
        text = "".join(
            form if NO_SPACE in misc else form + " "
            for index, (form, misc) in enumerate(zip(forms, miscs, strict=True))
            if index not in sentence.empty_nodes
        ).removesuffix(" ")
        lines.append(f"# sent_id = {_FORBIDDEN_IN_SENTENCE_ID.sub('_', name)}-{next(sentence_numbers)}\n")
        if speakers := [speaker for speaker in sentence.speakers or () if speaker]:
            lines.append(f"# speaker = {_valid(speakers[0])}\n")
            omissions[Omission.SPEAKER_CHANGE] += sum(a != b for a, b in pairwise(sentence.speakers or ()))
        lines.append(f"# text = {text}\n")
        word_lines += range(len(lines), len(lines) + len(forms))
        lines += _rows(sentence, forms, miscs)
        lines.append("\n")
    return lines, word_lines


def is_placeholder(columns: list[str]) -> bool:
    """Whether a word's LEMMA to DEPS say nothing: they are empty, or as `skeleton` writes them."""
    return " ".join(columns[2:9]) in ("_ X _ _ 0 root 0:root", "_ X _ _ 1 dep 1:dep", "_ _ _ _ _ _ _", "_ _ _ _ 0 _ _")


def _rows(sentence: Sentence, forms: list[str], miscs: list[str]) -> Iterator[str]:
    """The validator checks coreference only in a well-formed tree, so the first word governs the rest.

    DEPS repeats the tree because an empty node needs an enhanced graph, and then so does every sentence of the file.
    """
    number = 0
    for index, form in enumerate(forms):
        if node := sentence.empty_nodes.get(index):
            deps = "|".join(":".join(edge) for edge in node.deps) or "1:dep"
            yield f"{node.id}\t{form}\t_\tX\t_\t_\t_\t_\t{deps}\t_\n"
        else:
            number += 1
            head, relation = (0, "root") if number == 1 else (1, "dep")
            yield f"{number}\t{form}\t_\tX\t_\t_\t{head}\t{relation}\t{head}:{relation}\t{miscs[index]}\n"


def _valid(text: str) -> str:
    return _FORBIDDEN_SPACE.sub(" ", unicodedata.normalize("NFC", text)).strip() or "_"
