"""The text with its pronouns replaced: by itself, as more fields of its record, or as a record for each passage."""

import json
from collections.abc import Iterable, Iterator, Mapping

from corefcli.chunks import Chunk, WriteOptions, Writer
from corefcli.document import Fields
from corefcli.files.tables import TableOutput
from corefcli.render.resolved.editing import Editor, Passage


class ResolvedWriter(Writer):
    def __init__(self, options: WriteOptions) -> None:
        self._separator = "\t" if options.tabs else "," if options.table else None
        self._choices = options.resolving
        self._output: TableOutput | None = None
        self._ending = "\n\n"  # of the text written so far

    def render(self, chunk: Chunk) -> Iterator[str]:
        document, (least, size, with_edits) = chunk.document, self._choices
        if chunk.first:
            self._editor, self._whole = Editor(chunk.table(), least, size), list[Passage]()
        fields = document.fields or Fields({"document": document.key}, "")
        for passage in self._editor.read(chunk):
            if size is not None:
                yield self._passage(fields, passage)
            elif document.fields or self._separator or with_edits:
                self._whole.append(passage)
            else:
                gap = "\n" * (2 - self._ending.count("\n")) if chunk.first else ""  # a blank line between documents
                yield (text := gap + passage.resolved)
                self._ending = (self._ending + text)[-2:]
        if chunk.last and self._whole:
            own = {"text": "".join(each.text for each in self._whole)} if with_edits and not document.fields else {}
            resolved = "".join(each.resolved for each in self._whole)
            yield self._record(fields, {**own, "resolved": resolved, **self._edits(self._whole)})

    def finish(self) -> Iterable[str]:
        return self._output.finish() if self._output else ()

    def _edits(self, passages: Iterable[Passage]) -> dict[str, object]:
        return {"edits": [edit.listed() for each in passages for edit in each.edits]} if self._choices.edits else {}

    def _passage(self, fields: Fields, passage: Passage) -> str:
        own = Fields(fields.others(), "", fields.separator)
        own.exact, own.may_vary = fields.exact, fields.may_vary
        place = {"start_char": passage.start, "end_char": passage.start + len(passage.text), "text": passage.text}
        found = {"resolved": passage.resolved, "entities": list(dict.fromkeys(passage.entities.values()))}
        return self._record(own, place | found | self._edits([passage]))

    def _record(self, fields: Fields, added: Mapping[str, object]) -> str:
        """A field of the record's own that has the name of an added one gets a prefix."""
        names = {name: name for name in fields.values}
        for name in added.keys() & names.keys():
            while names[name] in fields.values:
                names[name] = "record." + names[name]
        if self._separator or fields.separator:
            values = {names[name]: value for name, value in (fields.values | fields.exact).items()}
            return self._row({**values, **added}, fields)
        if not fields.line or added.keys() & names.keys():
            texts = {names[name]: fields.exact.get(name) or _json(value) for name, value in fields.values.items()}
            texts |= {name: _json(value) for name, value in added.items()}
            return "{" + ", ".join(f"{_json(name)}: {text}" for name, text in texts.items()) + "}\n"
        return f"{fields.line[:-1]}, {json.dumps(added, ensure_ascii=fields.line.isascii())[1:]}\n"

    def _row(self, values: dict[str, object], fields: Fields) -> str:
        """In some countries, CSV has semicolons."""
        if self._output is None:
            keeps_own = self._separator is None or (self._separator == "," and fields.separator == ";")
            self._output = TableOutput((fields.separator if keeps_own else self._separator) or ",", fields.may_vary)
            return self._output.start(values) + self._output.row(values)
        return self._output.row(values)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
