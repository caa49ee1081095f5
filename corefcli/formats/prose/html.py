"""The text of a web page, with a blank line after each paragraph."""

import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Source
from corefcli.errors import InputError
from corefcli.files.lines import without_bom
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.blocks import Block, title_of
from corefcli.formats.splitting.books import without_boilerplate
from corefcli.render.html import is_own_page

_UNSEEN = frozenset("title script style template noscript nav svg rt rp select button iframe".split())
_PARTING = frozenset(
    "address article aside blockquote body caption dd div dl dt figcaption figure footer form h1 h2 h3 h4 h5 h6 header "
    "hr li main ol p pre section table td th tr ul".split()
)
_CHAPTER_TAGS = ("h1", "h2", "h3")
_NOT_TEXT = re.compile(r"pagebreak|pagenum|noteref|pg-boilerplate")
_SPACE = re.compile(r"[ \t\r\n\f]+")


def read_html(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    markup = "".join(without_bom(fragments))
    if is_own_page(markup):
        raise InputError(file, None, "corefcli's own page cannot be read back; convert the jsonlines result instead")
    shell = Document("", (), source=Source(Format.HTML, file, 1))
    return read_blocks(without_boilerplate(paragraphs_of(parse(markup, file))), shell, options)


def parse(markup: str | bytes, file: str) -> Any:
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    try:
        with warnings.catch_warnings(action="ignore"):  # that XHTML is XML, and that a short text looks like a URL
            return BeautifulSoup(markup, "html.parser")
    except (ParserRejectedMarkup, ValueError) as error:
        raise InputError(file, None, f"broken markup ({type(error).__name__}); save it again from a browser") from None


def paragraphs_of(page: Any) -> Iterator[Block]:
    from bs4.element import PreformattedString

    parts: list[str] = []
    around = [("body", iter(page.children))]  # a stack, since pages nest deeper than Python recurses

    def finished(tag: str) -> Iterator[Block]:
        text = "\n".join(filter(None, (_SPACE.sub(" ", line).strip() for line in "".join(parts).split("\0"))))
        parts.clear()
        if text:
            yield Block(text + "\n\n", chapter=title_of(text) if tag in _CHAPTER_TAGS else None)

    while around:
        tag, children = around[-1]
        if (node := next(children, None)) is None:
            around.pop()
            yield from finished(tag) if tag in _PARTING else ()
        elif isinstance(node, str):
            text = "" if isinstance(node, PreformattedString) else node.replace("\0", "")
            parts.append(text.replace("\n", "\0") if tag == "pre" else text)
        elif node.name == "br":
            parts.append("\0")
        elif _is_text(node):
            yield from finished(tag) if node.name in _PARTING else ()
            around.append((node.name, iter(node.children)))


def _is_text(element: Any) -> bool:
    roles = " ".join(str(element.get(name, "")) for name in ("class", "epub:type", "role"))
    return element.name not in _UNSEEN and not element.has_attr("hidden") and not _NOT_TEXT.search(roles)
