"""Reading documents from a file, a folder or standard input."""

import logging
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from corefcli.chunks import Chunk, Gap, whole_documents
from corefcli.document import Document, Format, Sentence
from corefcli.errors import InputError
from corefcli.files.lines import check_encoding, display_name, read_fragments
from corefcli.formats.folders import files_in, inputs_in, is_brat_text, is_folder
from corefcli.formats.format import ReadOptions
from corefcli.formats.identity import Identity, identify
from corefcli.formats.prose.checks import check_prose
from corefcli.formats.registry import ANNOTATED_FORMATS, FORMATS, PROSE_FORMATS
from corefcli.formats.tagged.notations import is_marked
from corefcli.language import language_of
from corefcli.language.identification import SAMPLE_CHARACTERS

logger = logging.getLogger(__name__)

MAX_NESTING = 200


def read_documents(
    path: Path,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    may_be_text: bool = False,
    text_field: str | None = None,
    as_response: bool = False,
    language: str | None = None,
) -> Iterator[Document]:
    """The documents of a file, of a folder's coreference files, or of standard input (`-`), one at a time.

    Plain text is read only where `format` says so, or if it `may_be_text`.
    """
    check_encoding(encoding)
    options = ReadOptions(format, encoding, text_field=text_field, as_response=as_response, may_be_text=may_be_text)
    options = options.in_language(language)
    with_texts = may_be_text or format in PROSE_FORMATS or not is_folder(path)
    for file in inputs_in(path, format) if with_texts else files_in(path):
        yield from whole_documents(read_chunks(file, options))


def read_responses(
    path: Path, keys: Iterable[Document], *, format: str | None = None, encoding: str = "utf-8"
) -> tuple[Iterable[Document], Iterator[Document]]:
    """The keys again, and the documents of `path`. A language model's answers are put onto the keys' words."""
    found = identify(path)
    is_answer = found.format == Format.TEXT and not is_brat_text(path) and is_marked(_in_utf8("".join(found.opening)))
    if format == Format.TAGGED or (format is None and (is_answer or found.format == Format.TAGGED)):
        from corefcli.formats.tagged.answers import read_answers

        return (keys := list(keys)), read_answers(path, keys, encoding)
    return keys, read_documents(path, format=format, encoding=encoding, as_response=True)


def read_chunks(path: Path, options: ReadOptions) -> Generator[Chunk | Gap, None, None]:
    """One file."""
    file, format = display_name(path), options.format or (None if options.text_field is None else Format.RECORDS)
    expected = format or identify(path).format
    if not (format or options.may_be_text or expected == Format.BRAT):
        expected = Format.BRAT if is_brat_text(path) else Format.TEXT
    if binary := FORMATS[expected].read_binary:
        yield from binary(path, options)
        return
    errors = "surrogateescape" if expected == Format.HTML else "strict"  # a page may declare its own encoding
    with closing(read_fragments(path, options.encoding, errors=errors)) as fragments:
        found = Identity(format) if format and format in PROSE_FORMATS else identify(path, fragments)
        if found.is_blank and (format or found.format != Format.TEXT or not options.may_be_text):
            return
        if format is None and found.format == Format.TEXT and options.may_be_text:
            check_prose(found.opening, file)
        elif format is None and found.format not in ANNOTATED_FORMATS and not (options.may_be_text or found.is_marked):
            kinds = "CoNLL-2012 (no '#begin document'), CorefUD (no 10-column lines) or jsonlines (no 'sentences')"
            raise InputError(file, None, f"not {kinds}; name the format with --from to see the first fault")
        read = FORMATS[format := format or found.format].read
        assert read is not None
        items = read(chain(found.opening, fragments), file, options)
        if format in ANNOTATED_FORMATS and options.may_be_text:
            items = _with_languages(items, options)
        for item in _warning_of_quoting(items, file) if format in (Format.CONLL2012, Format.COREFUD) else items:
            if isinstance(item, Chunk):
                _check_nesting(item.document, file)
            yield item


def _with_languages(items: Iterator[Chunk | Gap], options: ReadOptions) -> Iterator[Chunk | Gap]:
    """A result of corefcli's says which it has, unless it is to be resolved anew."""
    for item in items:
        if isinstance(item, Chunk):
            if item.first:
                stated = None if options.anew else (item.document.provenance or {}).get("language")
                sample = sample_of(item.document.sentences)
                language = language_of(stated) if isinstance(stated, str) else options.identify(sample)
            item = item._replace(document=replace(item.document, language=language))
        yield item


def _in_utf8(seen: str) -> str:
    """`identify` takes each byte for a character."""
    return seen.encode("latin-1", "replace").decode(errors="replace") if max(seen, default="") <= "ÿ" else seen


def sample_of(sentences: Iterable[Sentence]) -> str:
    return " ".join(islice((word for sentence in sentences for word in sentence.words), SAMPLE_CHARACTERS // 4))


def _check_nesting(document: Document, file: str) -> None:
    """The words of all mentions together would otherwise grow with the square of the file."""
    spans = [mention.span for entity in document.entities for mention in entity.mentions]
    starts, ends = sorted(start for start, _ in spans), sorted(end for _, end in spans)
    if any(start < end for start, end in zip(starts[MAX_NESTING:], ends, strict=False)):
        message = f"more than {MAX_NESTING} mentions share one word; check the annotation of this document"
        raise InputError(file, document.source.line if document.source else None, message)


def _warning_of_quoting(items: Iterator[Chunk | Gap], file: str) -> Iterator[Chunk | Gap]:
    """A spreadsheet saves the word " as four of them, and leaves the columns readable."""
    warned = False
    for item in items:
        if not warned and isinstance(item, Chunk) and any('"' * 4 in s.words for s in item.document.sentences):
            warned = True
            logger.warning(
                "%s: a word is %s, as if a spreadsheet had quoted it; save it without quoting", file, '"' * 4
            )
        yield item
