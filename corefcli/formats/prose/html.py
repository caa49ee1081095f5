"""The text of a web page, with a blank line after each paragraph."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Source
from corefcli.errors import InputError
from corefcli.files.lines import without_bom
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.asides import FIGURES, FRONT_MATTER, NAVIGATION, NOTES, NUMBERS, Asides
from corefcli.formats.prose.markup import parse_html
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.blocks import Block, title_of
from corefcli.formats.splitting.books import with_subtitles, without_boilerplate
from corefcli.render.html import is_own_page

_UNSEEN = frozenset("head title script style template noscript noembed noframes rt rp iframe datalist".split())
_PARTING = frozenset(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu ol p plaintext pre search section "
    "summary table td textarea th tr ul xmp".split()
)
_KEEPS_LINES = frozenset("pre listing plaintext textarea xmp".split())
_CHAPTER_TAGS = ("h1", "h2", "h3")
_ASIDE_TAGS = {"nav": NAVIGATION, "select": NAVIGATION, "button": NAVIGATION, "svg": FIGURES}
_ASIDE_ROLES = {
    **dict.fromkeys("footnote footnotes endnote endnotes rearnote rearnotes".split(), NOTES),
    **dict.fromkeys("titlepage halftitlepage imprint colophon copyright-page pg-boilerplate".split(), FRONT_MATTER),
}
_NUMBER_ROLES = frozenset("pagebreak pagenum pageno page-number lnum linenum line-number noteref fnanchor".split())
_NUMBER = re.compile(r"[\W_]*+([^\W\d]{1,4}\.? ?(?=\d))?(\d{1,5}[a-z]?|[ivxlc]{1,7}|[a-z])?[\W_]*+")
_HIDDEN = re.compile(r"(^|;)\s*display\s*:\s*none", re.IGNORECASE)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_LINE_END = "\0"  # which the parser leaves in no text


def read_html(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    """Bytes that are not UTF-8 come as surrogates, and then the page has to declare its encoding."""
    markup = "".join(without_bom(fragments))
    if is_own_page(markup):
        raise InputError(file, None, "corefcli's own page cannot be read back; convert the jsonlines result instead")
    stray = re.search("[\udc80-\udcff]", markup)
    page = parse_html(data := markup.encode(errors="surrogateescape") if stray else markup, file)
    if stray and page.raw_html == data:
        remedy = "name the file's encoding, as in --encoding cp1252"
        raise InputError(file, markup.count("\n", 0, stray.start()) + 1, f"a byte is not {options.encoding}; {remedy}")
    title, asides = page.css_first("head > title"), Asides()
    shell = Document("", (), source=Source(Format.HTML, file, 1), title=title_of(title.text()) if title else "")
    blocks = with_subtitles(without_boilerplate(paragraphs_of(page, asides)))
    return read_blocks(asides.reported(blocks, file), shell, options)


def paragraphs_of(page: Any, asides: Asides, chapters: Mapping[str, str] | None = None) -> Iterator[Block]:
    """`chapters` has titles by the ids at which they begin, and by "" for the top. By default, headings are titles."""
    parts: list[str] = []
    chapter = chapters.get("") if chapters else None
    # A stack, since pages nest deeper than Python recurses: a tag, the node after it, and what its words are.
    around: list[tuple[str, Any, str | None, bool]] = []
    node, aside, keeps_lines, aside_parts = page.root, None, False, list[str]()

    def finished(tag: str) -> Iterator[Block]:
        nonlocal chapter
        lines = "\n".join(_SPACE.sub(" ", line).strip() for line in "".join(parts).split(_LINE_END))
        parts.clear()
        for text in filter(None, re.split("\n\n+", lines.strip("\n"))):
            title = title_of(lines) if chapters is None and tag in _CHAPTER_TAGS and lines else chapter
            yield Block(text + "\n\n", chapter=title)
            chapter, tag = None, ""

    while node is not None or around:
        if node is None:
            left, (tag, node, aside, keeps_lines) = aside, around.pop()
            if left and not aside:
                asides.add(left, "".join(aside_parts))
                aside_parts.clear()
            aside_parts += " " * (bool(aside) and tag in _PARTING)
            yield from finished(tag) if tag in _PARTING and not aside else ()
        elif node.is_element_node and _is_shown(tag := node.tag, attributes := node.attributes):
            own = aside or _aside_of(node, tag, attributes)
            yield from finished(around[-1][0] if around else "") if tag in _PARTING and not aside else ()
            if chapters and (found := chapters.get(attributes.get("id") or attributes.get("name") or "#")):
                chapter = found
            (aside_parts if own else parts).append(
                " " * (tag in _PARTING) if tag != "br" else "\n" if own else _LINE_END
            )
            around.append((tag, node.next, aside, keeps_lines))
            node, aside, keeps_lines = node.first_child, own, keeps_lines or tag in _KEEPS_LINES
        else:
            text = (node.text_content or "") if node.is_text_node else ""
            (aside_parts if aside else parts).append(
                text.replace("\n", _LINE_END) if keeps_lines and not aside else text
            )
            node = node.next


def _is_shown(tag: str, attributes: Mapping[str, str | None]) -> bool:
    is_hidden = bool(attributes) and ("hidden" in attributes or _HIDDEN.search(attributes.get("style") or ""))
    return tag not in _UNSEEN and not is_hidden


def _aside_of(node: Any, tag: str, attributes: Mapping[str, str | None]) -> str | None:
    """A class such as pagebreak also goes on whole chapters, so it counts only around a number."""
    given = " ".join(attributes.get(name) or "" for name in ("class", "epub:type", "role")) if attributes else ""
    roles = [role.removeprefix("doc-") for role in given.lower().split()]
    if found := _ASIDE_TAGS.get(tag) or next(filter(None, map(_ASIDE_ROLES.get, roles)), None):
        return found
    inner = node.first_child
    is_reference = tag in ("a", "sup") and inner is not None and {tag, inner.tag} == {"a", "sup"}
    is_reference = is_reference or (tag == "a" and node.parent.tag == "sup")
    if (is_reference or not _NUMBER_ROLES.isdisjoint(roles)) and _NUMBER.fullmatch(node.text()):
        return NUMBERS
    return None
