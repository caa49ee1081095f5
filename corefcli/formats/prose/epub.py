"""Reading an e-book as one document."""

import json
import posixpath
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Source
from corefcli.errors import InputError
from corefcli.files.lines import excerpt, unreadable
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.asides import FRONT_MATTER, OUT_OF_ORDER, Asides
from corefcli.formats.prose.html import paragraphs_of
from corefcli.formats.prose.markup import MAX_TAGS, parse_xhtml
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.blocks import Block, title_of
from corefcli.formats.splitting.books import with_subtitles, without_boilerplate

MAX_UNPACKED_BYTES = 50_000_000  # of text and markup; pictures are not unpacked

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, LookupError)
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding=.([\w.-]+)")
_NO_TEXT = re.compile(r"(image|audio|video)/(?!svg)|.*\.(jpe?g|png|gif|webp|bmp)$", re.IGNORECASE)
_FRONT_TYPES = ("title-page", "copyright-page", "colophon")
_UTF8_FLAG = 0x800
_NAME_ENCODINGS = ("utf-8", "cp437", "cp1252", "cp866", "cp932", "gbk", "cp949")  # where an archive states none


def read_epub(path: Path, options: ReadOptions) -> Iterator[Chunk]:
    file, asides = str(path), Asides()
    try:
        with zipfile.ZipFile(path) as archive:
            book = _Book(archive, file)
            shell = Document("", (), source=Source(Format.EPUB, file, 1), title=book.title)
            yield from read_blocks(asides.reported(without_boilerplate(book.paragraphs(asides)), file), shell, options)
    except _DAMAGE as error:
        raise InputError(file, None, f"not a whole EPUB file ({excerpt(str(error))}); get the file again") from None
    except OSError as error:
        raise unreadable(file, error) from None


class _Book:
    def __init__(self, archive: zipfile.ZipFile, file: str) -> None:
        self._archive, self._file = archive, file
        self._unpacked = self._tags = 0
        self._members = {_key(name): info for info in archive.infolist() for name in _spellings(info)}
        roots = _elements(self._parse("META-INF/container.xml"), "rootfile")
        name = (roots[0].attributes.get("full-path") or "") if roots else ""
        package = self._parse(name)
        self.title = next((title_of(each.text()) for each in _elements(package, "title")), "")
        items = {item.attributes.get("id"): item.attributes for item in _elements(package, "item")}
        paths = {id: _joined(name, item.get("href")) for id, item in items.items()}
        self._contents = [paths[id] for id, item in items.items() if _lists_contents(item)]
        spine = [each.attributes for each in _elements(package, "itemref")]
        if not spine:
            raise ValueError("it lists no pages")
        guide = (each.attributes for each in _elements(package, "reference"))
        front = {_joined(name, e.get("href")) for e in guide if e.get("type") in _FRONT_TYPES and "#" not in str(e)}
        self._pages: dict[str, str | None] = {}  # each with the reason for which it is left out
        for each in spine:
            page, item = paths.get(each.get("idref"), ""), items.get(each.get("idref"), {})
            if not (_NO_TEXT.match(item.get("media-type") or "") or _NO_TEXT.match(page)):
                self._pages[page] = OUT_OF_ORDER if each.get("linear") == "no" else FRONT_MATTER * (page in front)
        if all(self._pages.values()):
            self._pages = dict.fromkeys(self._pages)
        if _key("META-INF/encryption.xml") in self._members:
            locked = _elements(self._parse("META-INF/encryption.xml"), "cipherreference")
            if any(_joined("", each.attributes.get("uri")) in self._pages for each in locked):
                raise InputError(file, None, "the book is locked by DRM; get a copy that is not")
        for page in self._pages:
            self._count(page)

    def paragraphs(self, asides: Asides) -> Iterator[Block]:
        """The table of contents gives the chapters, or if it has fewer than two, the headings do."""
        titles = self._titles()
        has_contents = sum(map(len, titles.values())) > 1
        for page, reason in self._pages.items():
            tree, own = parse_xhtml(self._read(page), self._file), titles.get(page, {})
            ids = {each.attributes.get(key) for key in ("id", "name") for each in tree.css(f"[{key}]")}
            own = {id if id in ids else "": title for id, title in reversed(own.items())}
            blocks = paragraphs_of(tree, asides, own if has_contents else None)
            if reason:
                asides.add(reason, "".join(block.text for block in blocks))
            else:
                yield from blocks if has_contents else with_subtitles(blocks)

    def _titles(self) -> dict[str, dict[str, str]]:
        """By page and id. A book may have both kinds of table, and lists of pages and figures beside them."""
        titles: dict[str, dict[str, str]] = {}
        for path in (path for path in self._contents if path in self._members and not titles):
            tree = self._parse(path)
            lists = [each for each in _elements(tree, "nav") if "toc" in (each.attributes.get("epub:type") or "toc")]
            links = [(each.attributes.get("href"), each) for own in lists[:1] for each in own.css("a")]
            for point in _elements(tree, "navpoint"):
                inner = {each.tag.rpartition(":")[2]: each for each in point.iter()}
                if {"content", "navlabel"} <= inner.keys():
                    links.append((inner["content"].attributes.get("src"), inner["navlabel"]))
            for link, label in links:
                page, _, id = (link or "").partition("#")
                own = titles.setdefault(_joined(path, page) if page else path, {})
                own.setdefault(unquote(id), title_of(label.text()))
        return titles

    def _parse(self, name: str) -> Any:
        self._count(name)
        return parse_xhtml(self._read(name), self._file)

    def _read(self, name: str) -> str:
        """No more than the size that the archive states, whatever it really holds."""
        with self._archive.open(member := self._member(name)) as stream:
            data = stream.read(member.file_size + 1)
        declared = _DECLARED.match(data)
        encoding = declared[1].decode() if declared and b"16" not in declared[1] else json.detect_encoding(data)
        return data.decode(encoding, "replace")

    def _member(self, name: str) -> zipfile.ZipInfo:
        if (found := self._members.get(_key(name))) is None:
            raise ValueError(f"it lacks {name or 'a page'}")
        return found

    def _count(self, name: str) -> None:
        self._unpacked += self._member(name).file_size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise InputError(self._file, None, f"its text unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; split it")
        self._tags += self._read(name).count("<")
        if self._tags > 2 * MAX_TAGS:
            raise InputError(self._file, None, f"it has more than {2 * MAX_TAGS:,} tags; split it")


def _spellings(info: zipfile.ZipInfo) -> list[str]:
    if info.flag_bits & _UTF8_FLAG or info.filename.isascii():
        return [info.filename]
    return [info.filename.encode("cp437", "replace").decode(each, "replace") for each in _NAME_ENCODINGS]


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _elements(tree: Any, name: str) -> list[Any]:
    return [each for each in tree.root.traverse() if (each.tag or "").rpartition(":")[2] == name]


def _lists_contents(item: Any) -> bool:
    return "nav" in (item.get("properties") or "").split() or "dtbncx" in (item.get("media-type") or "")


def _joined(base: str, link: str | None) -> str:
    return _key(posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote((link or "").partition("#")[0]))))
