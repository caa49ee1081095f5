"""Reading jsonlines, record by record."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, starmap
from typing import Any

from corefcli.chunks import Chunk, Gap
from corefcli.document import Document, Entity, Format, Mention, Sentence, Span
from corefcli.errors import InputError
from corefcli.files.lines import BOM, StrayLines, excerpt, line_end, rest_of_line
from corefcli.files.spool import Spool
from corefcli.formats.annotated.jsonlines.dialects import Pieces, PrecoPlaces, cluster_key, has_pieces
from corefcli.formats.annotated.jsonlines.record import BadRecord, Record
from corefcli.formats.annotated.jsonlines.results import (
    LayoutReader,
    implied_layout,
    read_fields,
    read_members,
    read_quotations,
    with_structure,
)
from corefcli.formats.annotated.jsonlines.syntax import PROVENANCE_KEY, VERSION, VERSION_KEY, JsonlinesSource, is_result
from corefcli.formats.annotated.sentences import MAX_SENTENCE_WORDS, make_sentence, sentence_too_long
from corefcli.formats.format import ReadOptions
from corefcli.provenance import as_provenance

logger = logging.getLogger(__name__)

# A line with any of this may be the remains of a record, so it is not passed over as a title.
_PUNCTUATION = re.compile(r'[{}\[\]"]')


def read_jsonlines(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk | Gap]:
    fragments, size = iter(fragments), options.size
    strays = StrayLines(file)
    between: list[str] = []
    begun = warned = False
    for number, opening in enumerate(fragments, 1):
        mark = BOM * opening.startswith(BOM)
        text = Spool(in_memory=size is None)
        is_record, end = False, ""
        for fragment in rest_of_line(opening.removeprefix(BOM), fragments):
            end = line_end(fragment)
            text.write(fragment.removesuffix(end))
            is_record = is_record or bool(_PUNCTUATION.search(fragment))
        if not is_record:
            line = text.read(0, text.size)
            between.append(mark + line + end)
            if line.strip():
                strays.add(number, line)
            continue
        if begun:
            yield Gap(Format.JSONLINES, "".join(between))
        before, between, begun = ("" if begun else "".join(between)) + mark, [], True
        try:
            record = Record(text)
            yield from _chunks(JsonlinesSource(Format.JSONLINES, file, number, before, record, end), options)
        except BadRecord as error:
            raise InputError(file, number, str(error)) from None
        if (
            "clusters" in record.places
            and "predicted_clusters" in record.places
            and not (warned or options.as_response)
        ):
            warned = True
            logger.warning("%s:%d: read 'clusters' and ignored 'predicted_clusters'", file, number)
    if not begun:
        raise InputError(file, None, "no JSON object, so this is not jsonlines; check the file and --from")
    strays.warn()
    yield Gap(Format.JSONLINES, "".join(between))


def _chunks(source: JsonlinesSource, options: ReadOptions) -> Iterator[Chunk]:
    size, pieces = options.size, Pieces(source.record) if has_pieces(source.record) else None
    _check_version(source.record)
    key = source.record.get("doc_key")
    if not isinstance(key, str | int | None):
        raise BadRecord("'doc_key' is not a string; give the document's name")
    name = "" if key is None else str(key)
    record, layout = source.record, LayoutReader(source.record)
    conventions = record.get("conventions") if is_result(record) else None
    fields, provenance = read_fields(record), as_provenance(record.get(PROVENANCE_KEY))
    title = record.get("book_title")
    sentences: list[Sentence] = []

    def document() -> Document:
        followed = conventions if isinstance(conventions, str) else ""
        own = Document(name, tuple(sentences), source=source, layout=layout.take(sentences), conventions=followed)
        return replace(own, fields=fields, provenance=provenance, title=title if isinstance(title, str) else "")

    given = word_count = 0
    found = _sentences(source) if pieces is None else starmap(make_sentence, pieces.sentences)
    for sentence in with_structure(found, record):
        if size and word_count - given >= size:
            yield Chunk(document(), first=not given, last=False)
            sentences, given = [], word_count
        sentences.append(sentence)
        word_count += len(sentence.words)
    # Entities that are not kept are still checked.
    key = "clusters" if size else cluster_key(record, options.as_response)
    places = pieces or (PrecoPlaces(record) if key == "mention_clusters" else None)
    entities = tuple(each for each in _entities(record, key, word_count, places) if size is None)
    quotations = None if size else read_quotations(record, word_count, {entity.id for entity in entities})
    last = replace(document(), entities=entities, quotations=quotations)
    if not size and is_result(record):
        corrected = frozenset(_span(pair, word_count) for pair in record.items("corrected_mentions"))
        last = replace(last, relations=tuple(read_members(record, entities)), corrected=corrected)
    yield Chunk(last if size or last.layout else replace(last, layout=implied_layout(record, last)), first=not given)


def _check_version(record: Record) -> None:
    version = record.get(VERSION_KEY, VERSION)
    if type(version) is not int or version < 1:
        raise BadRecord(f"{VERSION_KEY!r} is not a version number; remove it")
    if version > VERSION:
        raise BadRecord(f"the record has format version {version} and this release reads {VERSION}; upgrade corefcli")


def _sentences(source: JsonlinesSource) -> Iterator[Sentence]:
    record = source.record
    if not record.is_array("sentences"):
        raise _bad_sentences(missing=record.get("sentences") is None)
    speakers = _Speakers(record)
    for row in record.items("sentences"):
        if not _is_list_of(row, str):
            raise _bad_sentences(missing=False)
        if len(row) > MAX_SENTENCE_WORDS:
            raise sentence_too_long(source.file, source.line)
        names = speakers.take(len(row))
        if row:
            yield make_sentence(row, names)
    speakers.check_end()


def _bad_sentences(missing: bool) -> BadRecord:
    fault = "missing" if missing else "not a list of lists of words"
    other = ", or name a field of text with --text-field" * missing
    return BadRecord(f"""'sentences' is {fault}; write it like [["It", "rains", "."]]{other}""")


class _Speakers:
    """One for each word of the document, or none at all. Some tools give them flat, and some as numbers."""

    _MISMATCH = "'speakers' does not match 'sentences'; give a name for each word, or leave the key out"

    def __init__(self, record: Record) -> None:
        if not record.is_array("speakers") and record.get("speakers"):
            raise BadRecord(self._MISMATCH)
        self._opening = list(islice(record.items("speakers"), 1))
        self._items = record.items("speakers")

    def take(self, count: int) -> list[str | None]:
        if not self._opening:
            return []
        names: Any = next(self._items, None) if isinstance(self._opening[0], list) else [*islice(self._items, count)]
        if not _is_list_of(names, str | int | None) or len(names) != count:
            raise BadRecord(self._MISMATCH)
        return [None if name is None else str(name) for name in names]

    def check_end(self) -> None:
        if list(islice(self._items, 1)):
            raise BadRecord(self._MISMATCH)


def _entities(record: Record, key: str, word_count: int, places: Pieces | PrecoPlaces | None) -> Iterator[Entity]:
    fault = f"{key!r} is not a list of lists; write it like [[[0, 1], [5, 5]]]"
    if not record.is_array(key) and record.get(key) is not None:
        raise BadRecord(fault)
    details: list[Any] = [
        record.items(own) if is_result(record) else iter(())
        for own in ("names", "types", "entity_pronouns", "in_cast", "probabilities")
    ]
    for index, cluster in enumerate(record.items(key)):
        if not isinstance(cluster, list):
            raise BadRecord(fault)
        cluster = list(map(places.in_words, cluster)) if places else cluster
        name, type, pronouns, in_cast, given = (next(own, None) for own in details)
        fits = _is_list_of(given, float | int | None) and len(given or ()) == len(cluster)
        probabilities = given if given and fits else [None] * len(cluster)
        mentions = [
            Mention((_span(pair, word_count),), probability=p) for pair, p in zip(cluster, probabilities, strict=True)
        ]
        if mentions:
            labels = type if isinstance(type, str) else None, name if isinstance(name, str) else ""
            entity = Entity(
                tuple(sorted(mentions, key=lambda mention: mention.span)),
                str(index),
                *labels,
                in_cast=in_cast if isinstance(in_cast, bool) else None,
            )
            yield replace(entity, pronouns=pronouns) if isinstance(pronouns, str) else entity


def _span(pair: Any, word_count: int) -> Span:
    if not isinstance(pair, list) or len(pair) != 2 or not all(type(index) is int for index in pair):
        raise BadRecord(f"the mention {excerpt(json.dumps(pair))} is not two whole numbers; write [first, last]")
    if not 0 <= pair[0] <= pair[1] < word_count:
        raise BadRecord(
            f"the mention {excerpt(str(pair))} is not a span of the document's {word_count} words; "
            "give its first and last word, counted from 0 through the whole document"
        )
    return Span(pair[0], pair[1] + 1)


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
