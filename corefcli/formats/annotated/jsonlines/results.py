"""Reading what corefcli adds to a record: the text's layout, and the quotations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import index
from typing import Any

from corefcli.document import MEMBER, Document, Entity, Fields, Layout, Place, Quotation, Relation, Sentence, Span
from corefcli.formats.annotated.jsonlines.record import BadRecord, Record
from corefcli.formats.annotated.jsonlines.syntax import FIELDS_KEY, is_result


class LayoutReader:
    """Gives each chunk of a record its part of the layout."""

    def __init__(self, record: Record) -> None:
        text = record.get("text") if is_result(record) and record.is_array("char_starts") else None
        self._text = text if isinstance(text, str) else None
        self._starts = record.items("char_starts")
        self._next: Any = next(self._starts, None)
        self._begun = False

    def take(self, sentences: Sequence[Sentence]) -> Layout | None:
        if (text := self._text) is None:
            return None
        before = "" if self._begun else text[: self._next if type(self._next) is int else None]
        self._begun = True
        starts, spaces = [], []
        for word in (word for sentence in sentences for word in sentence.forms):
            start, self._next = self._next, next(self._starts, None)
            end = len(text) if self._next is None else self._next
            if type(start) is not int or type(end) is not int or start < 0 or not text.startswith(word, start, end):
                raise BadRecord("'char_starts' and 'text' do not match 'sentences'; remove the key 'char_starts'")
            starts.append(start)
            spaces.append(text[start + len(word) : end] or (None if self._next is None else ""))
        return Layout(tuple(starts), tuple(spaces), before)


def with_structure(sentences: Iterator[Sentence], record: Record) -> Iterator[Sentence]:
    """The sentences, knowing which of them open paragraphs and chapters, and their pages or times."""
    openers, chapters = (record.items(key) if is_result(record) else iter(()) for key in ("paragraphs", "chapters"))
    titles = {str(each.get("sentence")): str(each.get("title")) for each in chapters if isinstance(each, dict)}
    opener = next(openers, None)
    places, offset = _places(record), 0
    for number, sentence in enumerate(sentences):
        if own := places and {n: places[offset + n] for n in range(len(sentence.words)) if offset + n in places}:
            sentence = replace(sentence, places=own)
        offset += len(sentence.words)
        if number == opener:
            sentence, opener = replace(sentence, opens_paragraph=True), next(openers, None)
        yield replace(sentence, chapter=titles[str(number)]) if str(number) in titles else sentence


def _places(record: Record) -> dict[int, Place]:
    items = (each for each in record.items("word_places") if isinstance(each, dict) and type(each.get("word")) is int)
    return {each["word"]: Place(kind, each[kind]) for each in items for kind in ("page", "time") if kind in each}


def read_fields(record: Record) -> Fields | None:
    keys = record.get(FIELDS_KEY) if is_result(record) else None
    if not isinstance(keys, dict) or "text" not in keys.values():
        return None
    text_key = next(name for name, key in keys.items() if key == "text")
    fields = Fields({name: record.get(str(key)) for name, key in keys.items()}, text_key)
    fields.exact = exact_values(record, {name: str(key) for name, key in keys.items() if name != text_key})
    return fields


def exact_values(record: Record, keys: Mapping[str, str]) -> dict[str, str]:
    """For numbers such as 1e999, which a float cannot hold."""
    texts = {name: record.text.read(*record.places[key]) for name, key in keys.items() if key in record.places}
    return {name: text for name, text in texts.items() if text[0] != '"' and re.search(r"\d[.eE]", text)}


def implied_layout(record: Record, document: Document) -> Layout | None:
    """For a result that has its mentions' offsets and not its text. Between those, the spaces are a guess."""
    words = [word for sentence in document.sentences for word in sentence.forms]
    known: dict[int, int] = {}
    try:
        for spans, offsets in zip(record.items("clusters"), record.items("char_clusters"), strict=True):
            for (first, last), (start, end) in zip(spans, offsets, strict=True):
                known |= {first: index(start), last: index(end) - len(words[last])}
    except (TypeError, ValueError, LookupError):
        return None
    starts, end = [0] * len(words), max(known.values(), default=0)
    if not known or end > 100 * sum(map(len, words)) + 100_000:
        return None
    for position in range(max(known), len(words)):
        starts[position], end = end, end + len(words[position]) + _has_space(words, position)
    anchors = sorted(known.items())
    for (first, start), (last, end) in pairwise([(0, 0), *anchors]):
        room = end - start - sum(map(len, words[first:last]))
        if room < 0:
            return None
        for position in range(first, last):
            space = min(room, _has_space(words, position))
            starts[position], start, room = start, start + len(words[position]) + space, room - space
    gaps = (after - start - len(word) for word, start, after in zip(words, starts, starts[1:], strict=False))
    return Layout(tuple(starts), (*(" " * gap for gap in gaps), None), " " * starts[0])


def _has_space(words: Sequence[str], position: int) -> bool:
    return words[position] not in "“‘([" and not re.match(
        r"[.,;:!?”’)\]]|n['’]t$|'\w", "".join(words[position + 1 : position + 2])
    )


def read_members(record: Record, entities: Sequence[Entity]) -> Iterator[Relation]:
    starts = {entity.id: entity.mentions[0].span.start for entity in entities}
    for group, members in enumerate(record.items("split_antecedents")):
        if str(group) in starts and isinstance(members, list):
            yield from (
                Relation(MEMBER, id, str(group), starts[str(group)]) for id in map(str, members) if id in starts
            )


def read_quotations(record: Record, word_count: int, entity_ids: set[str]) -> tuple[Quotation, ...] | None:
    if not is_result(record) or not record.is_array("quotations"):
        return None
    quotations = []
    for item in record.items("quotations"):
        start, end = (item.get(key) if isinstance(item, dict) else None for key in ("start", "end"))
        if type(start) is not int or type(end) is not int or not 0 <= start < end <= word_count:
            raise BadRecord("a quotation's 'start' and 'end' are no span of the words; remove the key 'quotations'")
        probability = stated if type(stated := item.get("probability")) in (int, float) and 0 <= stated <= 1 else None
        found = Quotation(Span(start, end), str(item.get("speaker")), probability, addressee=str(item.get("addressee")))
        quotations.append(found.mapped(lambda id: id if id in entity_ids else None))
    return tuple(sorted(quotations, key=lambda quotation: quotation.span))
