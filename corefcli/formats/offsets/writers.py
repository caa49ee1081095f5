"""Writing a text and the offsets of its mentions: as one line of JSON, or as brat's two files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from corefcli.chunks import Chunk, WriteOptions, Writer
from corefcli.document import ENTITY_TYPES, Span
from corefcli.errors import CorefError
from corefcli.formats.annotated.fitting import main_part
from corefcli.omissions import Omission
from corefcli.render.surface import Surface

UNTYPED, RELATION = "mention", "Coreference"
_CONFIGURATION = f"""[entities]
{chr(10).join((*ENTITY_TYPES, UNTYPED))}

[relations]
{RELATION} Arg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive
<OVERLAP> Arg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>

[events]

[attributes]
"""


class _Gatherer(Writer):
    """Holds a document's text, and its mentions by entity."""

    def _take(self, chunk: Chunk) -> None:
        if chunk.first:
            self._pieces, self._length = list[str](), 0
            self._mentions: dict[int, list[list[Span]]] = defaultdict(list)
            self._types: dict[int, str | None] = {}
        surface = Surface(chunk.document, show_empty_nodes=False)
        for number, entity in self._numbers.assign(chunk, chunk.document.entities):
            for mention in entity.mentions:
                spans = map(surface.characters, mention.parts)
                if parts := [Span(self._length + a, self._length + b) for a, b in spans if a < b]:
                    self._mentions[number].append(parts)
                    self._types[number] = entity.type
                self._omissions[Omission.ZERO] += not parts
        self._pieces.append(surface.text)
        self._length += len(surface.text)


class OffsetsWriter(_Gatherer):
    def render(self, chunk: Chunk) -> Iterator[str]:
        self._take(chunk)
        if chunk.last:
            chains, fields = self._mentions.values(), chunk.document.fields
            self._omissions[Omission.DISCONTINUOUS] += sum(len(parts) - 1 for own in chains for parts in own)
            record = (fields and fields.others()) or {"id": chunk.document.key}
            record |= {"text": "".join(self._pieces)}
            record["char_clusters"] = [[main_part(parts, None) for parts in own] for own in chains]
            record |= {"types": list(self._types.values())} if any(self._types.values()) else {}
            yield json.dumps(record, ensure_ascii=False) + "\n"


class BratWriter(_Gatherer):
    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._has_begun = False

    def render(self, chunk: Chunk) -> Iterator[str]:
        if chunk.first and self._has_begun:
            raise CorefError("brat has one document in a file; write several with --to offsets, or a file at a time")
        self._has_begun = True
        self._take(chunk)
        if not chunk.last:
            return
        text, count = "".join(self._pieces), 0
        self._options.beside(".txt", text)
        self._options.beside("annotation.conf", _CONFIGURATION)
        for number, mentions in self._mentions.items():
            type = self._types[number] if self._types[number] in ENTITY_TYPES else UNTYPED
            for parts in mentions:  # brat has a fragment for each line
                lines = [found for part in parts for found in re.compile(r"\S([^\r\n]*\S)?").finditer(text, *part)]
                offsets, count = ";".join(f"{each.start()} {each.end()}" for each in lines), count + 1
                yield f"T{count}\t{type} {offsets}\t{' '.join(each[0] for each in lines)}\n"
            if len(mentions) > 1:
                yield f"*\t{RELATION} {' '.join(f'T{n + 1}' for n in range(count - len(mentions), count))}\n"
