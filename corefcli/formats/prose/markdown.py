"""Finding which characters of a Markdown file are prose, so that offsets still count in the file."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Source
from corefcli.files.lines import without_bom
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.blocks import Block, title_of

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(?=[\w-]+:).*?\n(---|\.\.\.)[ \t]*(?=\r?\n|$)", re.DOTALL)
_LINK_END = re.compile(r"[*_~`]*\](\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])?")
_CHAPTER_TAGS = ("h1", "h2", "h3")


def read_markdown(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    shell = Document("", (), source=Source(Format.MARKDOWN, file, 1))
    return read_blocks(_blocks("".join(without_bom(fragments))), shell, options)


def _blocks(text: str) -> Iterator[Block]:
    """The parser gives the lines of each paragraph, and its bits of prose are looked for there, in order."""
    from markdown_it import MarkdownIt

    front_matter = _FRONT_MATTER.match(text)
    done = front_matter.end() if front_matter else 0
    yield Block(text[:done], prose=False)
    lines = list(accumulate(map(len, io.StringIO(text[done:], newline="")), initial=done))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).disable("text_join").parse(text[done:])
    for before, token in pairwise(tokens):
        if token.type == "inline" and token.map:
            children = token.children or []
            title = title_of("".join(child.content for child in children if child.type != "html_inline"))
            opening = Block("", opens_paragraph=True, chapter=title if before.tag in _CHAPTER_TAGS else None)
            start, end = (lines[min(line, len(lines) - 1)] for line in token.map)
            for index, (first, last) in enumerate(_prose(children, text, max(done, start), end)):
                yield Block(text[done:first], prose=False)
                yield opening._replace(text=text[first:last]) if index == 0 else Block(text[first:last])
                done = last
    yield Block(text[done:], prose=False)


def _prose(children: Iterable[Any], text: str, position: int, end: int) -> Iterator[tuple[int, int]]:
    for child in children:
        if child.type == "image" or (child.type == "link_close" and child.markup != "autolink"):
            position = found.end() if (found := _LINK_END.search(text, position, end)) else position
        elif child.content and (start := text.find(child.content, position, end)) >= 0:
            position = start + len(child.content)
            if child.type != "html_inline":
                yield start, position
        if child.type == "text_special" and child.info == "entity":
            position = text.find(";", position - 1, end) + 1 or position
