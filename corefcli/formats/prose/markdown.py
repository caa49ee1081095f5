"""Finding which characters of a Markdown file are prose, so that offsets still count in the file."""

import io
import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import accumulate, pairwise
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Source
from corefcli.errors import InputError
from corefcli.files.lines import without_bom
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.asides import CODE, NOTES, Asides
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.blocks import Block, title_of

MAX_NESTING = 100  # of lists and quotations

# Each line is YAML: a key, a comment, an item, or indented.
_FRONT_MATTER = re.compile(
    r"---[ \t]*\r?\n(?=[\w-]+:)(?:(?:[\w \"'-]+:|[ \t#]|- |(?=\r?\n)).*+\n)+?(---|\.\.\.)[ \t]*(?=\r?\n|$)"
)
_LINK_END = re.compile(r"\](\((?:[^()]|\([^()]*+\))*+\)|\[[^\]]*+\])?")
_NOTE_MARK = r"\[\^[^\]\s]{1,40}\]"
_IN_HTML = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)|<[/!?a-z][^<>]*+>|(?P<entity>&#?\w{1,32};)",
    re.DOTALL | re.IGNORECASE,
)
_EMPHASIS = re.compile(r"[*_~]+")
_CHAPTER_TAGS = ("h1", "h2", "h3")

Part = tuple[int, int, str | None]  # of the file, and the one character that it stands for if not for itself


def read_markdown(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    shell, asides = Document("", (), source=Source(Format.MARKDOWN, file, 1)), Asides()
    blocks = _blocks("".join(without_bom(fragments)), file, asides)
    return read_blocks(asides.reported(blocks, file), shell, options)


def _blocks(text: str, file: str, asides: Asides) -> Iterator[Block]:
    """The parser gives the lines of each paragraph, and its bits of prose are looked for there, in order."""
    from markdown_it import MarkdownIt

    front_matter = _FRONT_MATTER.match(text)
    done = front_matter.end() if front_matter else 0
    yield Block(text[:done], prose=False)
    lines = list(accumulate(map(len, io.StringIO(text[done:], newline="")), initial=done))
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING + 4})
    tokens = parser.enable(["table", "strikethrough"]).disable("text_join").parse(text[done:])
    for before, token in pairwise([None, *tokens]):
        if token is None or not token.map:
            continue
        start, end = (lines[min(line, len(lines) - 1)] for line in token.map)
        if token.level > 2 * MAX_NESTING + 1:
            message = f"lists or quotations are nested more than {MAX_NESTING} deep; pass --from text"
            raise InputError(file, text.count("\n", 0, start) + 1, message)
        is_note = token.type == "inline" and re.match(_NOTE_MARK + ":", token.content)
        if is_note or token.type in ("fence", "code_block"):
            asides.add(NOTES if is_note else CODE, token.content)
        elif token.type in ("inline", "html_block"):
            children, start = token.children or [], max(done, start)
            title = title_of("".join(child.content for child in children if child.type != "html_inline"))
            chapter = title if before and before.type == "heading_open" and before.tag in _CHAPTER_TAGS else None
            parts = _prose(children, text, start, end) if token.type == "inline" else _html_prose(text, start, end)
            for index, (first, last, read) in enumerate(parts):
                gap, own = text[done:first], text[first:last]
                if index and not read and _EMPHASIS.fullmatch(gap) and (text[done - 1] + own[0]).isalpha():
                    yield Block(gap + own[0], reads_as=own[0])  # **A**nn
                    own = own[1:]
                else:
                    yield Block(gap, prose=False)
                yield Block(own, opens_paragraph=not index, chapter=None if index else chapter, reads_as=read)
                done = last
    yield Block(text[done:], prose=False)


def _prose(children: Iterable[Any], text: str, position: int, end: int) -> Iterator[Part]:
    for child in children:
        if child.type == "image" or (child.type == "link_close" and child.markup != "autolink"):
            position = found.end() if (found := _LINK_END.search(text, position, end)) else position
        elif child.type == "text_special" and child.info == "entity":
            if (start := text.find(child.markup, position, end)) >= 0:
                yield start, (position := start + len(child.markup)), child.content[0]
        elif child.type == "html_inline":
            position = text.find(">", max(position, text.find(child.content[-20:], position, end)), end) + 1 or position
        else:  # code may run over a line end, and a table's cell has lost its backslashes
            cuts = r"(\|| )" if child.type == "code_inline" else rf"{_NOTE_MARK}|(\|)"
            for piece in filter(None, re.split(cuts, child.content)):
                if (start := text.find(piece, position, end)) >= 0 and (piece != " " or start == position):
                    yield start, (position := start + len(piece)), None


def _html_prose(text: str, position: int, end: int) -> Iterator[Part]:
    for found in _IN_HTML.finditer(text, position, end):
        if text[position : found.start()].strip() or found["entity"]:
            yield from [(position, found.start(), None)] * (position < found.start())
        if found["entity"]:
            read = unescape(found[0])
            yield *found.span(), read if len(read) == 1 else None
        position = found.end()
    if text[position:end].strip():
        yield position, end, None
