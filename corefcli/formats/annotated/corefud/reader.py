"""Reading CorefUD, sentence by sentence."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Document, EmptyNode, Format, Relation, Sentence
from corefcli.errors import InputError
from corefcli.files.lines import BOM, StrayLines, excerpt, whole_lines
from corefcli.formats.annotated.corefud import syntax
from corefcli.formats.annotated.corefud.mentions import MentionCollector
from corefcli.formats.annotated.corefud.revising import relations_in
from corefcli.formats.annotated.corefud.tags import find_pronouns
from corefcli.formats.annotated.sentences import (
    MAX_SENTENCE_WORDS,
    empty_word,
    make_sentence,
    quoted_line,
    sentence_too_long,
)
from corefcli.formats.format import ReadOptions
from corefcli.provenance import parse_provenance

logger = logging.getLogger(__name__)

_EMPTY_NODE = re.compile(r"\d+\.[1-9]\d*")


@dataclass
class _Block:
    """One sentence's lines: its comments, its rows, and the blank lines after them."""

    first_line: int
    lines: list[str] = field(default_factory=list)
    comments: list[tuple[int, str]] = field(default_factory=list)  # by index into `lines`
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    newdoc: tuple[int, str] | None = None  # line number and name


def read_corefud(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    size = options.size
    parser: _CorefudParser | None = None
    fields = None
    for block in _blocks(whole_lines(fragments), file):
        if block is None:
            if parser:
                yield parser.take_chunk(last=True)
                fields, parser = parser.fields, None
            continue
        parser = parser or _CorefudParser(file, block, fields, keep_entities=size is None)
        if size and parser.word_count >= size:
            yield parser.take_chunk(last=False)
        parser.add(block)
    if parser:
        yield parser.take_chunk(last=True)


def _blocks(lines: Iterable[str], file: str) -> Iterator[_Block | None]:
    """None comes as soon as a `# newdoc` is seen, so that the document before it need not wait for a whole block."""
    block = _Block(1)
    ended = False
    strays = StrayLines(file)
    has_rows = False
    for number, line in enumerate(lines, 1):
        text = line.removeprefix(BOM)
        if not text or text.isspace():
            block.lines.append(line)
            ended = bool(block.rows)
            continue
        if text.startswith(('"#', '"1"\t')):
            raise quoted_line(file, number)
        is_comment = text[0] == "#"
        newdoc = syntax.NEWDOC.match(text) if is_comment else None
        if ended or (newdoc and (block.newdoc or block.rows)):
            yield block
            block, ended = _Block(number), False
        if newdoc:
            yield None
            block.newdoc = number, (newdoc[1] or "").strip()
        if is_comment:
            block.comments.append((len(block.lines), text))
        elif len(columns := syntax.split_columns(text)) == syntax.COLUMNS:
            block.rows.append((len(block.lines), columns))
            has_rows = True
            if len(block.rows) > MAX_SENTENCE_WORDS:
                raise sentence_too_long(file, number)
        elif not block.rows and not block.comments and _is_prose(text):
            strays.add(number, text)
        else:
            raise InputError(
                file,
                number,
                f"{len(columns)} tab-separated column{'s' * (len(columns) > 1)} where CoNLL-U has {syntax.COLUMNS}; "
                "check that the line is whole and its tabs are tabs",
            )
        block.lines.append(line)
    if strays.count and not has_rows:
        raise InputError(file, None, "no line has CoNLL-U's 10 tab-separated columns; check the file and --from")
    if not block.rows and any(syntax.SENTENCE_ID.match(comment) for _, comment in block.comments):
        raise InputError(file, number, "the file ends before the words of its last sentence; it seems to be cut off")
    strays.warn()
    yield block


def _is_prose(text: str) -> bool:
    return "\t" not in text.strip() and not (text[0].isdigit() and len(text.split()) >= syntax.COLUMNS)


class _CorefudParser:
    def __init__(self, file: str, first: _Block, fields: str | None, keep_entities: bool) -> None:
        self.fields = fields
        self._file = file
        self._line, self._name = first.newdoc or (first.first_line, "")
        self._keep_entities = keep_entities
        self._first = True
        self._from_stanza = False
        self._provenance: dict[str, Any] | None = None
        self._relations: list[Relation] = []
        self._begin_chunk()

    @property
    def word_count(self) -> int:
        return len(self._word_lines)

    def add(self, block: _Block) -> None:
        speaker = None
        for index, comment in block.comments:
            if found := syntax.SPEAKER.match(comment):
                speaker = found[1].strip()
            elif found := syntax.DECLARATION.match(comment):
                self._declare(found[1], block.first_line + index)
            elif found := syntax.PROVENANCE.match(comment):
                self._provenance = parse_provenance(found[1])
        if block.rows:
            self._add_sentence(block, speaker)
        self._lines += block.lines

    def take_chunk(self, last: bool) -> Chunk:
        source = syntax.CorefudSource(
            Format.COREFUD, self._file, self._line, tuple(self._lines), tuple(self._word_lines), self.fields
        )
        entities = self._mentions.entities() if self._keep_entities else ()
        document = Document(self._name, tuple(self._sentences), entities, source=source, reannotated=self._from_stanza)
        conventions = str((self._provenance or {}).get("conventions", ""))
        document = replace(
            document, relations=tuple(self._relations), provenance=self._provenance, conventions=conventions
        )
        chunk = Chunk(document, self._first, last)
        self._first = False
        self._begin_chunk()
        return chunk

    def _begin_chunk(self) -> None:
        self._lines: list[str] = []
        self._word_lines: list[int] = []
        self._sentences: list[Sentence] = []
        self._mentions = MentionCollector(self._file)
        if self.fields:
            self._mentions.declare(self.fields)

    def _declare(self, fields: str, line: int) -> None:
        if syntax.id_field(fields) is None:
            raise InputError(self._file, line, f"global.Entity has no eid or GRP field; try {syntax.STANDARD_FIELDS}")
        self.fields = fields
        self._mentions.declare(fields)

    def _add_sentence(self, block: _Block, speaker: str | None) -> None:
        forms: list[str] = []
        empty_nodes: dict[int, EmptyNode] = {}
        for index, columns in block.rows:
            id, line = columns[syntax.ID], block.first_line + index
            expected = len(forms) - len(empty_nodes) + 1
            if id != str(expected):
                if syntax.RANGE.fullmatch(id):
                    if syntax.attribute_values(columns[syntax.MISC], "Entity="):
                        raise InputError(self._file, line, "Entity= on a multiword token; move it to the token's words")
                    continue
                if not _EMPTY_NODE.fullmatch(id):
                    raise InputError(
                        self._file,
                        line,
                        f"the word's ID is {excerpt(id)} where {expected} is due; "
                        "look for a lost or stray line, and end each sentence with a blank line",
                    )
                empty_nodes[len(forms)] = EmptyNode(id, _parse_deps(columns[syntax.DEPS]))
            if "Entity=" in columns[syntax.MISC]:
                self._add_brackets(columns[syntax.MISC], line)
            elif "oref" in columns[syntax.MISC] or "ClusterId" in columns[syntax.MISC]:
                self._add_dialect(columns[syntax.MISC], line)
            if self._keep_entities and "<" in columns[syntax.MISC]:
                self._relations += relations_in(columns[syntax.MISC], len(self._word_lines))
            if not columns[syntax.FORM]:
                raise empty_word(self._file, line)
            forms.append(columns[syntax.FORM])
            self._word_lines.append(len(self._lines) + index)
        self._mentions.end_sentence()
        self._check_parents(block, len(forms) - len(empty_nodes))
        pronouns = find_pronouns([columns for _, columns in block.rows if "-" not in columns[syntax.ID]])
        sentence = make_sentence(forms, [speaker] * len(forms), empty_nodes, pronouns)
        opens_paragraph = any(syntax.NEWPAR.match(comment) for _, comment in block.comments)
        self._sentences.append(replace(sentence, opens_paragraph=True) if opens_paragraph else sentence)

    def _add_brackets(self, misc: str, line: int) -> None:
        for value in syntax.attribute_values(misc, "Entity="):
            if self.fields is None:
                self.fields = syntax.STANDARD_FIELDS
                logger.warning("%s:%d: no '# global.Entity' line; assuming %s", self._file, line, self.fields)
            self._mentions.add(value, len(self._word_lines), line)

    def _add_dialect(self, misc: str, line: int) -> None:
        """Stanza's chains become brackets. Other tools' attributes are refused, or they would be read as nothing."""
        if self._keep_entities and (other := syntax.OTHER_COREFERENCE.search(misc)):
            message = f"{other[1]}= holds coreference in a form that is not read; convert it to CorefUD 1.0's Entity="
            raise InputError(self._file, line, message)
        for value in syntax.attribute_values(misc, syntax.STANZA_CHAINS):
            if not all(parts := list(map(syntax.STANZA_PART.fullmatch, value.split(",")))):
                raise InputError(
                    self._file, line, f"{excerpt(value)} is not as Stanza writes chains; mend or remove it"
                )
            self._from_stanza = True
            for role, template in (("end", "{})"), ("start", "({}"), ("unit", "({})")):
                for id in (part[2] for part in parts if part and part[1] == role):
                    self._mentions.add(template.format(id), len(self._word_lines), line)

    def _check_parents(self, block: _Block, word_count: int) -> None:
        """A parent beyond the last word is often the only sign that a file was cut off at the end of a line."""
        if not word_count:
            raise InputError(self._file, block.first_line + block.rows[0][0], "a sentence has no words; remove it")
        for index, columns in block.rows:
            head = columns[syntax.HEAD]
            if head not in ("_", "") and not (head.isdecimal() and len(head) < 10 and int(head) <= word_count):
                raise InputError(
                    self._file,
                    block.first_line + index,
                    f"HEAD is {excerpt(head)} in a sentence of {word_count} words; check that it is not cut off",
                )


def _parse_deps(cell: str) -> tuple[tuple[str, str], ...]:
    edges = (edge.partition(":") for edge in cell.split("|"))
    return tuple((parent, relation) for parent, colon, relation in edges if colon)
