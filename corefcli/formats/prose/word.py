"""The text of a Word file, as it reads with all tracked changes accepted."""

import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Format, Source
from corefcli.errors import InputError, first_line
from corefcli.files.lines import excerpt, unreadable
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.asides import CONTENTS, NOTES, Asides
from corefcli.formats.prose.text import read_paragraphs
from corefcli.formats.splitting.blocks import Block, title_of

MAX_UNPACKED_BYTES = 300_000_000
MAX_MARKUP_BYTES, MAX_MARKS = 60_000_000, 3_000_000  # a mark is a tag or an attribute

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # repeats a text box
_GONE = {_W + "del", _W + "moveFrom", _W + "pPr", _W + "rt", _FALLBACK}
_SIGNS = {_W + "tab": "\t", _W + "ptab": "\t", _W + "br": "\n", _W + "cr": "\n", _W + "noBreakHyphen": "-"}
_CHAPTER_LEVELS = ("0", "1", "2")
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, SyntaxError, AttributeError)


def read_docx(path: Path, options: ReadOptions) -> Iterator[Chunk]:
    import docx

    file, asides = str(path), Asides()
    try:
        with path.open("rb") as stream:
            if stream.read(4) == _OLD_OR_LOCKED:
                raise InputError(file, None, "it has a password, or Word's old format; save it as .docx with none")
            _check_size(zipfile.ZipFile(stream), file)
            document = docx.Document(stream)
        _count_notes(document, asides)
        blocks = list(_paragraphs(document.element.body, _Styles(document.styles.element), asides))
    except (*_DAMAGE, TypeError) as error:
        raise InputError(file, None, f"not a whole Word file ({excerpt(first_line(error))}); save it again") from None
    except OSError as error:
        raise unreadable(file, error) from None
    return read_paragraphs(blocks, asides, Source(Format.DOCX, file, 1), options)


def _check_size(archive: zipfile.ZipFile, file: str) -> None:
    """The library unpacks every part, and parses those that are XML."""
    if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(file, None, f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; remove its pictures")
    size = marks = 0
    for member in archive.infolist():
        with archive.open(member) as part:
            is_markup = member.filename.endswith(".xml")
            for number, data in enumerate(iter(partial(part.read, 2**20), b"")):
                is_markup = is_markup or (not number and b"<" in data[:8])
                size, marks = size + is_markup * len(data), marks + is_markup * (data.count(b"<") + data.count(b'="'))
                if size > MAX_MARKUP_BYTES or marks > MAX_MARKS:
                    limit = f"{MAX_MARKUP_BYTES:,} bytes or {MAX_MARKS:,} tags and attributes"
                    raise InputError(file, None, f"its markup has more than {limit}; split it")


class _Styles:
    def __init__(self, styles: Any) -> None:
        self._by_id = {each.get(_W + "styleId"): each for each in styles.iter(_W + "style")}

    def name(self, paragraph: Any) -> str:
        return (_value(self._by_id.get(_value(paragraph, "pPr", "pStyle")), "name") or "").lower()

    def is_heading(self, paragraph: Any) -> bool:
        """By its own level in the outline, or that of the nearest style that it is based on."""
        own, parent = paragraph, _value(paragraph, "pPr", "pStyle")
        for _ in range(10):
            if level := _value(own, "pPr", "outlineLvl"):
                return level in _CHAPTER_LEVELS
            own = self._by_id.get(parent)
            parent = _value(own, "basedOn")
        return self.name(paragraph) in ("heading 1", "heading 2", "heading 3")


def _value(element: Any, *path: str) -> str | None:
    for name in path:
        element = None if element is None else element.find(_W + name)
    return None if element is None else element.get(_W + "val", "")


def _paragraphs(parent: Any, styles: _Styles, asides: Asides, in_table: bool = False) -> Iterator[Block]:
    """A text box follows the paragraph that it is anchored in."""
    text = ""
    for element in parent:
        if element.tag == _W + "p":
            boxes: list[Any] = []
            text += "".join(_texts(element, boxes))
            if _value(element, "pPr", "rPr", "del") is not None and element.getnext() is not None:
                continue  # its end was deleted
            if styles.name(element).startswith(("toc ", "contents ")):
                asides.add(CONTENTS, text)
            elif text.strip():
                chapter = title_of(text) if styles.is_heading(element) else None
                yield Block(text.strip() + "\n\n", opens_paragraph=not in_table, chapter=chapter)
            text = ""
            for box in boxes:
                yield from _paragraphs(box, styles, asides, True)
        elif element.tag not in _GONE and _value(element, "trPr", "del") is None:
            yield from [Block(text + "\n\n")] * bool(text.strip())
            text = ""
            yield from _paragraphs(element, styles, asides, in_table or element.tag == _W + "tbl")


def _texts(parent: Any, boxes: list[Any]) -> Iterator[str]:
    for element in parent:
        if element.tag == _W + "t":
            yield element.text or ""
        elif element.tag in _SIGNS:
            yield _SIGNS[element.tag]
        elif element.tag == _W + "txbxContent":
            boxes.append(element)
        elif element.tag not in _GONE and _value(element, "rPr", "vanish") in (None, "0", "false", "off"):
            yield from _texts(element, boxes)


def _count_notes(document: Any, asides: Asides) -> None:
    from docx.oxml import parse_xml

    for link in document.part.rels.values():
        if link.reltype.endswith(("/footnotes", "/endnotes")) and not link.is_external:
            for paragraph in parse_xml(link.target_part.blob).iter(_W + "p"):
                asides.add(NOTES, "".join(_texts(paragraph, [])))
