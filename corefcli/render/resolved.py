"""The text with its pronouns replaced, by itself or as one more field of its record."""

import json
from collections.abc import Iterable, Iterator

from corefcli.chunks import Chunk, WriteOptions, Writer
from corefcli.document import Document, EntityTable, Fields
from corefcli.errors import CorefError, InputError
from corefcli.files.tables import TableOutput
from corefcli.language.substitution import OWNERS, contradicts, phrase_for, possessive, substitute
from corefcli.render.surface import Surface

FIELD = "resolved"


def check_grammar(document: Document) -> None:
    if not document.language.has_grammar:
        message = f"pronouns are replaced only in English, and this is {document.language.name}; ask for the mentions"
        raise (
            InputError(document.source.file, document.source.line, message) if document.source else CorefError(message)
        )


class Substituter:
    """For the chunks of one document."""

    def __init__(self, table: EntityTable) -> None:
        self._table = table
        self._owners: dict[str, str] = {}  # for an entity named "her brother", the entity of "her"

    def text(self, chunk: Chunk) -> str:
        check_grammar(chunk.document)
        surface = Surface(chunk.document, show_empty_nodes=False)
        words = surface.words
        mentions = sorted((m.order, m.span, each.id) for each in chunk.document.entities for m in each.mentions)
        single = {start: id for _, (start, end), id in mentions if end - start == 1 and words[start]}
        ends: dict[str, int] = {}  # of each entity's last longer mention
        for _, (start, end), id in mentions:
            is_name = self._table[id].name == surface.text[surface.starts[start] : surface.ends[end - 1]]
            if end - start > 1 and is_name and start in single:
                self._owners.setdefault(id, single[start])
        pieces, done, apostrophe = [], 0, "’" if "’" in surface.text else "'"
        for _, (start, end), id in mentions:
            ends[id] = max(ends.get(id, 0), end * (end - start > 1))
            if end - start > 1 or start < ends[id] or surface.starts[start] < done:
                continue
            if contradicts(words[start], self._table[id].pronouns):
                continue
            phrase = self._phrase(id, apostrophe)
            before, after = words[max(start - 2, 0) : start], words[end : end + 5]
            if phrase and (found := substitute(phrase, before, words[start], after, apostrophe)):
                pieces += [surface.text[done : surface.starts[start]], found[0]]
                done = surface.ends[start + found[1]]
        return "".join(pieces) + surface.text[done:]

    def _own_phrase(self, id: str) -> str | None:
        entity = self._table[id]
        return phrase_for(entity.name, entity.type, bool(entity.aliases))

    def _phrase(self, id: str, apostrophe: str) -> str | None:
        """A pronoun in the phrase itself is replaced too, or else it might be taken for someone else."""
        phrase = self._own_phrase(id)
        first, _, rest = (phrase or "").partition(" ")
        if first not in OWNERS:
            return phrase
        owner = self._own_phrase(self._owners[id]) if id in self._owners else None
        return f"{possessive(owner, apostrophe)} {rest}" if owner and owner.split()[0] not in OWNERS else None


class ResolvedWriter(Writer):
    def __init__(self, options: WriteOptions) -> None:
        self._separator = "\t" if options.tabs else "," if options.table else None
        self._output: TableOutput | None = None
        self._ending = "\n\n"  # of the text written so far

    def render(self, chunk: Chunk) -> Iterator[str]:
        fields = chunk.document.fields
        if chunk.first:
            self._substituter, self._pieces = Substituter(chunk.table()), list[str]()
        text = self._substituter.text(chunk)
        if fields is None and self._separator is None:
            gap = "\n" * (2 - self._ending.count("\n")) if chunk.first else ""  # a blank line between documents
            self._ending = (self._ending + gap + text)[-2:]
            yield gap + text
            return
        self._pieces.append(text)
        if chunk.last:
            yield self._record(fields or Fields({"document": chunk.document.key}, ""), "".join(self._pieces))

    def finish(self) -> Iterable[str]:
        return self._output.finish() if self._output else ()

    def _record(self, fields: Fields, resolved: str) -> str:
        """A field of the record's own that has the same name gets a prefix."""
        names = {name: name for name in fields.values}
        while FIELD in names and names[FIELD] in fields.values:
            names[FIELD] = "record." + names[FIELD]
        if self._separator or fields.separator:
            values = {names[name]: value for name, value in (fields.values | fields.exact).items()}
            return self._row(values | {FIELD: resolved}, fields)
        if not fields.line or FIELD in fields.values:
            texts = {names[name]: fields.exact.get(name) or _json(value) for name, value in fields.values.items()}
            members = (f"{_json(name)}: {text}" for name, text in (texts | {FIELD: _json(resolved)}).items())
            return "{" + ", ".join(members) + "}\n"
        return f'{fields.line[:-1]}, "{FIELD}": {json.dumps(resolved, ensure_ascii=fields.line.isascii())}}}\n'

    def _row(self, values: dict[str, object], fields: Fields) -> str:
        """In some countries, CSV has semicolons."""
        if self._output is None:
            keeps_own = self._separator is None or (self._separator == "," and fields.separator == ";")
            self._output = TableOutput((fields.separator if keeps_own else self._separator) or ",", fields.may_vary)
            return self._output.start(values) + self._output.row(values)
        return self._output.row(values)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
