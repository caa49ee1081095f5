"""Writing jsonlines: a document's own record, that record with new clusters, or a new record."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import accumulate, chain

from corefcli.chunks import Chunk, WriteOptions, Writer
from corefcli.document import MEMBER, Document, Fields
from corefcli.files.spool import Spool
from corefcli.formats.annotated.fitting import as_plain_spans
from corefcli.formats.annotated.jsonlines.clusters import Clusters
from corefcli.formats.annotated.jsonlines.syntax import (
    ANNOTATION_KEY,
    FIELDS_KEY,
    KNOWN_KEYS,
    LAYOUT_KEYS,
    PROVENANCE_KEY,
    RESULT_KEYS,
    VERSION,
    VERSION_KEY,
    JsonlinesSource,
    is_annotation,
)
from corefcli.omissions import Omission, Omissions
from corefcli.render.quotations import QuotationCollector
from corefcli.render.surface import Surface


class JsonlinesWriter(Writer):
    """A record is written with its last chunk, so that a fault leaves no half of a line in a pipe."""

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._quotations = QuotationCollector()

    def render(self, chunk: Chunk) -> Iterable[str]:
        source = chunk.document.source
        if isinstance(source, JsonlinesSource) and not chunk.document.reannotated:
            return chain([source.before], source.record.text.pieces(), [source.end])
        if chunk.first:
            self._clusters, self._sentence_count, self._word_count = Clusters(), 0, 0
            self._members: dict[str, list[str]] = defaultdict(list)
            self._spools: defaultdict[str, Spool] = defaultdict(Spool)  # the inside of each key's array or string
        document = as_plain_spans(chunk.document, self._omissions)
        for each in (each for each in document.relations if each.kind == MEMBER):
            self._members[each.anaphor].append(each.antecedent)
        quotations = () if document.quotations is None else self._quotations.add(chunk)
        self._clusters.add(document, self._numbers.assign(chunk, document.entities), quotations)
        if isinstance(source, JsonlinesSource) and "subtoken_map" not in source.record.places:  # clusters count words
            return self._edited_record(source, chunk) if chunk.last else ()
        self._keep_words(document)
        return self._new_record(chunk) if chunk.last else ()

    def _keep_words(self, document: Document) -> None:
        sentences = document.sentences
        numbered = list(enumerate(sentences, self._sentence_count))
        starts = list(accumulate((len(each.words) for each in sentences), initial=self._word_count))
        places = ((at + n, own) for at, each in zip(starts, sentences, strict=False) for n, own in each.places.items())
        items: dict[str, Sequence[object]] = {
            "sentences": [sentence.forms for sentence in sentences],
            "speakers": [[name or "-" for name in each.speakers or [None] * len(each.words)] for each in sentences],
            "paragraphs": [n for n, each in numbered if each.opens_paragraph],
            "chapters": [{"sentence": n, "title": each.chapter} for n, each in numbered if each.chapter],
            "word_places": [{"word": word, place.kind: place.value} for word, place in places],
            "char_starts": document.layout.starts if document.layout else (),
        }
        self._sentence_count, self._word_count = self._sentence_count + len(sentences), starts[-1]
        for key, own in items.items():
            if own:
                self._spools[key].write(", " * bool(self._spools[key].size) + json.dumps(own, ensure_ascii=False)[1:-1])
        if document.layout:
            self._spools["text"].write(json.dumps(Surface(document, False).text, ensure_ascii=False)[1:-1])

    def _new_record(self, chunk: Chunk) -> Iterator[str]:
        def spooled(key: str) -> Iterable[str]:
            start, end = '""' if key == "text" else "[]"
            return chain(start, self._spools[key].pieces(), end)

        layout = ["text", "char_starts"] * bool(chunk.document.layout)
        layout += [key for key in ("paragraphs", "chapters", "word_places") if key in self._spools]
        with closing(self._clusters):
            values: dict[str, Iterable[str]] = {
                "doc_key": [json.dumps(chunk.document.key, ensure_ascii=False)],
                **{key: spooled(key) for key in ("sentences", "speakers")},
                **self._annotation(chunk, ", ", ensure_ascii=False),
                **{key: spooled(key) for key in layout},
                **({"book_title": [_json(chunk.document.title)]} if chunk.document.title else {}),
                **_other_fields(chunk.document.fields),
                VERSION_KEY: [str(VERSION)],
            }
            yield from _object(values, " ", ensure_ascii=False)
        yield "\n"

    def _edited_record(self, source: JsonlinesSource, chunk: Chunk) -> Iterator[str]:
        """Other values keep their text, and the new ones follow its spacing and its escapes."""
        text, places = source.record.text, source.record.places
        space = " " * text.read(0, places[next(iter(places))][0]).endswith(" ")
        ensure_ascii = all(piece.isascii() for piece in text.pieces())
        values = {
            key: text.pieces(*place)
            for key, place in places.items()
            if key in KNOWN_KEYS or not is_annotation(key, source.record)
        }
        yield source.before
        with closing(self._clusters):
            if "names" in values and chunk.predicted is not None:  # the user's own
                values[f"{FIELDS_KEY}.names"] = values.pop("names")
            own = {key: values[key] for key in values.keys() & {"language"}}
            values |= self._annotation(chunk, "," + space, ensure_ascii) | own
            yield from _object(values, space, ensure_ascii)
        yield source.end

    def _annotation(self, chunk: Chunk, comma: str, ensure_ascii: bool) -> dict[str, Iterator[str]]:
        """The JSON text of each key, in pieces. `chunk` is the document's last."""
        document, clusters, predicted = chunk.document, self._clusters, chunk.predicted is not None
        encode = json.JSONEncoder(ensure_ascii=ensure_ascii, separators=(comma, ":")).iterencode
        table = chunk.table() if predicted or any(entity.type for entity in document.entities) else {}
        rows = [table[id] for id in self._numbers] if table else []
        values = {"clusters": clusters.by_entity("clusters", comma)}
        if document.layout:
            values["char_clusters"] = clusters.by_entity("char_clusters", comma)
        if predicted:
            values["names"] = encode([row.name for row in rows])
        if any(row.type for row in rows) or (document.conventions and not rows):
            values["types"] = encode([row.type for row in rows])
        if predicted:
            values["probabilities"] = clusters.by_entity("probabilities", comma)
        if document.quotations is not None:
            values["quotations"] = clusters.quotations(comma, self._numbers, bool(document.layout))
        if predicted:
            values["entity_pronouns"] = encode([row.pronouns for row in rows])
        if any(row.in_cast is not None for row in rows):
            values["in_cast"] = encode([row.in_cast for row in rows])
        if document.corrected:
            values["corrected_mentions"] = encode([[start, end - 1] for start, end in sorted(document.corrected)])
        if self._members:
            numbers = self._numbers
            members = ([numbers[id] for id in self._members.get(group, ()) if id in numbers] for group in numbers)
            values["split_antecedents"] = encode(list(members))
        if document.conventions:
            values["conventions"] = encode(document.conventions)
        if document.provenance:
            values |= {"language": encode(document.language.code), PROVENANCE_KEY: encode(document.provenance)}
        return values


def _other_fields(fields: Fields | None) -> dict[str, list[str]]:
    """A field whose name is one of jsonlines' own gets a prefix."""
    if fields is None:
        return {}
    taken = KNOWN_KEYS | LAYOUT_KEYS | RESULT_KEYS | {FIELDS_KEY}
    keys = {
        name: f"{FIELDS_KEY}.{name}" if name in taken or ANNOTATION_KEY.search(name) else name for name in fields.values
    }
    values = {keys[name]: fields.exact.get(name) or _json(value) for name, value in fields.others().items()}
    return {key: [text] for key, text in (values | {FIELDS_KEY: _json(keys | {fields.text_key: "text"})}).items()}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def count_extras(chunk: Chunk, omissions: Omissions) -> None:
    """Count what the record holds beyond the document that was read from it."""
    if chunk.first and isinstance(source := chunk.document.source, JsonlinesSource):
        keys, replaced = source.record.places.keys(), chunk.document.reannotated
        read = KNOWN_KEYS if "clusters" in keys else KNOWN_KEYS | {"predicted_clusters", "mention_clusters"}
        read |= {PROVENANCE_KEY}
        read |= LAYOUT_KEYS if chunk.document.layout else set()
        omissions[Omission.KEY] += sum(not (replaced and is_annotation(key, source.record)) for key in keys - read)


def _object(values: Mapping[str, Iterable[str]], space: str, ensure_ascii: bool) -> Iterator[str]:
    for index, (key, pieces) in enumerate(values.items()):
        yield ("," + space if index else "{") + json.dumps(key, ensure_ascii=ensure_ascii) + ":" + space
        yield from pieces
    yield "}"
