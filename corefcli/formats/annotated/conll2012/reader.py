"""Reading CoNLL-2012, line by line."""

from collections.abc import Iterable, Iterator

from corefcli.chunks import Chunk, Gap
from corefcli.document import Document, Entity, Format, Mention, Sentence, Span
from corefcli.errors import InputError
from corefcli.files.lines import BOM, StrayLines, excerpt, whole_lines
from corefcli.formats.annotated.conll2012 import syntax
from corefcli.formats.annotated.sentences import (
    MAX_SENTENCE_WORDS,
    empty_word,
    make_sentence,
    quoted_line,
    sentence_too_long,
)
from corefcli.formats.format import ReadOptions


def read_conll2012(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk | Gap]:
    numbered = enumerate(whole_lines(fragments), 1)
    begun = False
    kept: list[str] = []
    strays = StrayLines(file)
    for number, line in numbered:
        if header := syntax.BEGIN.match(line):
            if begun:
                yield Gap(Format.CONLL2012, "".join(kept))
                kept = []
            yield from _Conll2012Parser(file, number, line[header.end() :], [*kept, line], options.size).read_body(
                numbered
            )
            begun, kept = True, []
            continue
        kept.append(line)
        if line.removeprefix(BOM).strip():
            if syntax.END.match(line) or _is_word_line(line):
                raise InputError(
                    file, number, "this line is in no document; put '#begin document (NAME); part 000' above the words"
                )
            strays.add(number, line)
    if not begun:
        raise InputError(file, None, "no '#begin document' line, so this is not CoNLL-2012; check the file and --from")
    strays.warn()
    yield Gap(Format.CONLL2012, "".join(kept))


def _is_word_line(line: str) -> bool:
    columns = syntax.split_columns(line.rstrip())
    return (
        len(columns) >= 3
        and any(cell.isdigit() for cell in columns[:3])
        and (columns[-1] in syntax.NO_MENTION or ("\t" in line and bool(syntax.parse_cell(columns[-1]))))
    )


class _Conll2012Parser:
    def __init__(self, file: str, line: int, header: str, lines: list[str], size: int | None) -> None:
        self._file, self._line, self._lines, self._size = file, line, lines, size
        self._first = True
        self._name, self._part = syntax.parse_header(header)
        self._word_column = -1
        self._word_lines: list[int] = []
        self._sentences: list[Sentence] = []
        self._spans: dict[str, list[Span]] = {}
        self._open: dict[str, list[tuple[int, int]]] = {}  # id -> a stack of (position, line number)

    def read_body(self, numbered: Iterator[tuple[int, str]]) -> Iterator[Chunk]:
        """Consume the lines up to and including `#end document`."""
        lines, word_lines, word_column = self._lines, self._word_lines, -1
        forms: list[str] = []
        speakers: list[str | None] = []
        number = self._line
        for number, line in numbered:
            lines.append(line)
            if line.isspace():
                self._end_sentence(forms, speakers)
                if self._size and len(word_lines) >= self._size:
                    yield self._take_chunk(last=False)
                continue
            if "#" in line:
                if syntax.END.match(line):
                    self._end_sentence(forms, speakers)
                    self._check_all_closed()
                    yield self._take_chunk(last=True)
                    return
                if syntax.BEGIN.match(line):
                    raise InputError(
                        self._file, number, f"the document from line {self._line} is not ended; add '#end document'"
                    )
                if line[0] == "#" and "\t" not in line.rstrip():
                    continue
            columns = syntax.split_columns(line)
            if word_column < 0:
                word_column = self._word_column = syntax.find_word_column(columns)
            width = len(columns)
            # An editor may have trimmed an empty last cell, but then the word still follows its number.
            if width <= word_column + 1 and not (width > word_column > 0 and columns[word_column - 1].isdigit()):
                raise InputError(
                    self._file,
                    number,
                    f"too few columns in {excerpt(line)}; separate them with tabs or spaces, or remove the line",
                )
            # The commonest lines, ending in a mark for "no mention" or in one and a tab, need no closer look.
            if (columns[-1] or columns[-2]) not in ("-", "_"):
                self._read_cell(columns, number)
            forms.append(columns[word_column].strip(" "))
            if not forms[-1]:
                raise empty_word(self._file, number)
            speakers.append(columns[syntax.SPEAKER_COLUMN] if syntax.has_speaker(columns, word_column) else None)
            word_lines.append(len(lines) - 1)
            if len(forms) > MAX_SENTENCE_WORDS:
                raise sentence_too_long(self._file, number)
        raise InputError(
            self._file,
            number,
            f"the file ends inside the document from line {self._line}; if it is not cut off, add '#end document'",
        )

    def _take_chunk(self, last: bool) -> Chunk:
        kept = {} if self._size else self._spans
        entities = tuple(Entity(tuple(Mention((span,)) for span in sorted(spans)), id) for id, spans in kept.items())
        source = syntax.Conll2012Source(
            Format.CONLL2012, self._file, self._line, tuple(self._lines), tuple(self._word_lines), self._word_column
        )
        chunk = Chunk(Document(self._name, tuple(self._sentences), entities, self._part, source), self._first, last)
        for taken in (self._lines, self._word_lines, self._sentences, self._spans):
            taken.clear()
        self._open = {id: stack for id, stack in self._open.items() if stack}
        self._first = False
        return chunk

    def _end_sentence(self, forms: list[str], speakers: list[str | None]) -> None:
        if forms:
            self._sentences.append(make_sentence(forms, speakers))
            forms.clear()
            speakers.clear()

    def _read_cell(self, columns: list[str], number: int) -> None:
        column = syntax.find_coreference_column(columns, self._word_column)
        if column is None or (cell := columns[column].strip()) in syntax.NO_MENTION:
            return
        brackets = syntax.parse_cell(cell)
        if brackets is None:  # some tools repeat the id on each word inside its mention
            brackets = syntax.parse_cell("|".join(part for part in cell.split("|") if not self._open.get(part)))
        if cell[0] == cell[-1] == '"':
            raise quoted_line(self._file, number)
        if brackets is None:
            raise InputError(
                self._file, number, f"{excerpt(cell)} is not coreference; the last column must be - or like (1|(2)|3)"
            )
        # This order, whatever the written one, is scorer.pl's: `0)|(0` is a one-word mention inside a long one.
        position = len(self._word_lines)
        for id in brackets.single:
            self._spans.setdefault(id, []).append(Span(position, position + 1))
        for id in brackets.opening:
            self._spans.setdefault(id, [])
            self._open.setdefault(id, []).append((position, number))
        for id in brackets.closing:
            if not self._open.get(id):
                raise InputError(
                    self._file, number, f"the bracket {excerpt(id + ')')} was never opened; open it or remove it"
                )
            self._spans.setdefault(id, []).append(Span(self._open[id].pop()[0], position + 1))

    def _check_all_closed(self) -> None:
        if unclosed := [(stack[0][1], id) for id, stack in self._open.items() if stack]:
            number, id = min(unclosed)
            raise InputError(
                self._file, number, f"the bracket {excerpt('(' + id)} is never closed; close it or remove it"
            )
