"""Reading jsonlines, record by record."""

import json
import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from corefcli.document import Document, Entity, Format, Mention, Sentence, Span
from corefcli.errors import InputError
from corefcli.formats.jsonlines.syntax import VERSION, VERSION_KEY, JsonlinesSource
from corefcli.formats.lines import BOM, StrayLines, excerpt, line_end
from corefcli.formats.sentences import MAX_SENTENCE_WORDS, make_sentence, sentence_too_long

logger = logging.getLogger(__name__)


class _BadRecord(Exception):
    pass


def read_jsonlines(lines: Iterable[str], file: str) -> Iterator[Document]:
    warned = False
    for source in _sources(lines, file):
        try:
            record = _parse(source.record)
            document = _document(record, source)
        except _BadRecord as error:
            raise InputError(file, source.line, str(error)) from None
        if "clusters" in record and "predicted_clusters" in record and not warned:
            warned = True
            logger.warning("%s:%d: read 'clusters' and ignored 'predicted_clusters'", file, source.line)
        yield document


def _sources(lines: Iterable[str], file: str) -> Iterator[JsonlinesSource]:
    strays = StrayLines(file)
    held: tuple[int, str, str] | None = None
    end = ""
    between: list[str] = []
    for number, line in enumerate(lines, 1):
        if line.startswith(BOM):
            between.append(BOM)
            line = line[1:]
        # Anything with JSON's punctuation may be the remains of a record, so it is not passed over as a title.
        if not any(mark in line for mark in '{}[]"'):
            between.append(line)
            if line.strip():
                strays.add(number, line)
            continue
        if held:
            yield JsonlinesSource(Format.JSONLINES, file, *held, end)
        held, end = (number, "".join(between), line.rstrip("\r\n")), line_end(line)
        between = []
    if not held:
        raise InputError(file, None, "no JSON object, so this is not jsonlines; check the file and --from")
    strays.warn()
    yield JsonlinesSource(Format.JSONLINES, file, *held, end + "".join(between))


def _parse(text: str) -> dict[str, Any]:
    remedy = "each line must be one whole JSON object"
    try:
        record = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(record, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise _BadRecord(f"broken JSON at column {error.colno} ({error.msg}); {remedy}") from None
    except UnicodeEncodeError:
        raise _BadRecord("a \\u escape is half of a surrogate pair; complete it or remove it") from None
    except (ValueError, RecursionError):
        raise _BadRecord("the JSON is nested too deeply or has a number too long; check the file") from None
    if not isinstance(record, dict):
        raise _BadRecord(f"this is JSON but not an object; {remedy}")
    version = record.get(VERSION_KEY, VERSION)
    if type(version) is not int or version < 1:
        raise _BadRecord(f"{VERSION_KEY!r} is not a version number; remove it")
    if version > VERSION:
        raise _BadRecord(f"the record has format version {version} and this release reads {VERSION}; upgrade corefcli")
    return record


def _document(record: dict[str, Any], source: JsonlinesSource) -> Document:
    name = record.get("doc_key")
    if not isinstance(name, str | int | None):
        raise _BadRecord("'doc_key' is not a string; give the document's name")
    sentences = _sentences(record, source)
    key = "predicted_clusters" if "clusters" not in record else "clusters"
    clusters = [] if record.get(key) is None else record[key]
    if not _is_list_of(clusters, list):
        raise _BadRecord(f"{key!r} is not a list of lists; write it like [[[0, 1], [5, 5]]]")
    word_count = sum(len(sentence.words) for sentence in sentences)
    entities = tuple(
        Entity(tuple(Mention((span,)) for span in sorted(_span(pair, word_count) for pair in cluster)), str(index))
        for index, cluster in enumerate(clusters)
        if cluster
    )
    return Document("" if name is None else str(name), sentences, entities, source=source)


def _sentences(record: dict[str, Any], source: JsonlinesSource) -> tuple[Sentence, ...]:
    rows: Any = record.get("sentences")
    if not _is_list_of(rows, list) or not all(_is_list_of(row, str) for row in rows):
        fault = "missing" if rows is None else "not a list of lists of words"
        raise _BadRecord(f"""'sentences' is {fault}; write it like [["It", "rains", "."]]""")
    if any(len(row) > MAX_SENTENCE_WORDS for row in rows):
        raise sentence_too_long(source.file, source.line)
    speakers = iter(_speakers(record.get("speakers"), rows))
    return tuple(make_sentence(row, list(islice(speakers, len(row)))) for row in rows if row)


def _speakers(value: Any, rows: list[list[str]]) -> list[str | None]:
    """One for each word of the document, or none at all. Some tools give them flat, and some as numbers."""
    if not value:
        return []
    if _is_list_of(value, list) and list(map(len, value)) == list(map(len, rows)):
        value = list(chain.from_iterable(value))
    if not _is_list_of(value, str | int | None) or len(value) != sum(map(len, rows)):
        raise _BadRecord("'speakers' does not match 'sentences'; give a name for each word, or leave the key out")
    return [None if name is None else str(name) for name in value]


def _span(pair: Any, word_count: int) -> Span:
    if not isinstance(pair, list) or len(pair) != 2 or not all(type(index) is int for index in pair):
        raise _BadRecord(f"the mention {excerpt(json.dumps(pair))} is not two whole numbers; write [first, last]")
    if not 0 <= pair[0] <= pair[1] < word_count:
        raise _BadRecord(
            f"the mention {excerpt(str(pair))} is not a span of the document's {word_count} words; "
            "give its first and last word, counted from 0 through the whole document"
        )
    return Span(pair[0], pair[1] + 1)


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
